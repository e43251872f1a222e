// A session made of a short access token, kept in memory, and a rotating refresh token in an httpOnly cookie.
import { fetchAlone } from "./alone";
import { ApiError } from "./errors";
import { inspect, resendable } from "./resend";
import { type Fetch, isUnauthenticated, transport } from "./transport";
import { announceSession, requireOwnSession } from "./windows";

/** Null when nobody is signed in. */
type Token = string | null;

interface Options {
  /** Makes the call that renews, through the `fetch` that it is given, and resolves to the access token. */
  renew: (fetch: Fetch) => Promise<Token>;
  header?: string;
  prefix?: string;
}

/** Signing in or out begins a new one. It has no `token` until the server has been asked. */
let current: { token?: Promise<Token> } = {};

/** Pass the token on signing in, and null on signing out. After undefined, the next call renews first. */
export function setToken(value: Token | undefined) {
  current = value === undefined ? {} : { token: Promise.resolve(value) };
  if (value !== undefined) announceSession(value !== null);
}

/** Sends the token with every call, and renews it before the first call and when it has expired. */
export function keepToken({ renew, header = "Authorization", prefix = "Bearer " }: Options) {
  /** The session's token, renewed if it has none or `expired` is still its latest. So calls share a renewal. */
  function tokenOf(session: typeof current, expired?: Promise<Token>): Promise<Token> {
    if (session.token && session.token !== expired) return session.token;
    session.token = renew(fetchAlone).catch((error) => {
      if (error instanceof ApiError && isUnauthenticated(error)) return null;
      session.token = undefined; // An outage or a rate limit does not end the session: the next call asks again.
      throw error;
    });
    return session.token;
  }

  transport.fetch = async (request) => {
    const session = current;
    const send = await resendable(request);
    const sendWith = (token: Token) => {
      requireOwnSession();
      return send(token ? { [header]: prefix + token } : {});
    };
    const used = tokenOf(session);
    // A call that needs no session, such as signing in, must work even when renewing does not.
    const { response, refused } = await inspect(await sendWith(await used.catch(() => null)));
    if (!refused || !(await used) || session !== current) return response;
    const renewed = await tokenOf(session, used);
    return renewed && session === current ? sendWith(renewed) : response;
  };
}
