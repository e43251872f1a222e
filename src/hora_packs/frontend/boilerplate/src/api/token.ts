// A session made of a short access token, kept in memory, and a rotating refresh token in an httpOnly cookie.
// The server ends a session whose refresh token is sent twice, so renewals must never overlap.
import { ApiError } from "./errors";
import { type Fetch, transport } from "./transport";
import { announceSession, requireOwnSession } from "./windows";

interface Options {
  /** Makes the call that renews, through the `fetch` that it is given, and resolves to the access token. */
  renew: (fetch: Fetch) => Promise<string>;
  header?: string;
  prefix?: string;
}

const RENEWING = "renewing-until";
const PATIENCE_MS = 4_000;

/** Undefined until the server has been asked. It resolves to null when nobody is signed in. */
let token: Promise<string | null> | undefined;
let session = 0;

/** Pass the token on signing in, and null on signing out. After undefined, the next call renews first. */
export function setToken(value: string | null | undefined) {
  token = value === undefined ? undefined : Promise.resolve(value);
  session += 1;
  if (value !== undefined) announceSession(value !== null);
}

function note(until: number) {
  try {
    localStorage.setItem(RENEWING, String(until));
  } catch {
    // Without storage, only a reload in the middle of a renewal loses the session.
  }
}

function isRenewingElsewhere(): boolean {
  try {
    const left = Number(localStorage.getItem(RENEWING)) - Date.now();
    return left > 0 && left <= PATIENCE_MS;
  } catch {
    return false;
  }
}

/**
 * `keepalive` lets the new cookie arrive even if this page is left first. Nobody can see that happen, so the
 * next page finds the note still there and gives it time.
 */
async function fetchAlone(request: Request): Promise<Response> {
  const send = await resendable(request, true);
  const run = async () => {
    while (isRenewingElsewhere()) await new Promise((wake) => setTimeout(wake, 50));
    note(Date.now() + PATIENCE_MS);
    const response = await send({});
    note(0);
    return response;
  };
  // The lock holds other tabs back. Pages on plain HTTP have none, and rely on the note.
  return navigator.locks ? navigator.locks.request(RENEWING, run) : run();
}

async function resendable(request: Request, keepalive = false) {
  const { url, method, signal } = request;
  const bytes = await request.arrayBuffer();
  const init = {
    method,
    keepalive,
    body: bytes.byteLength ? bytes : null,
    signal: keepalive ? null : signal,
  };
  return (added: Record<string, string>) => {
    const headers = new Headers(request.headers);
    for (const [name, value] of Object.entries(added)) headers.set(name, value);
    return globalThis.fetch(new Request(url, { ...init, headers }));
  };
}

/** Reads a JSON answer and makes it anew, because `clone()` loses the body in the unit tests' DOM. */
async function inspect(response: Response) {
  if (response.status !== 200 || !response.headers.get("Content-Type")?.includes("json")) {
    return { response, refused: response.status === 401 };
  }
  const text = await response.text();
  const body = await new Response(text).json().catch(() => undefined);
  return {
    response: new Response(text, { headers: response.headers }),
    refused: body?.errors?.[0]?.extensions?.code === "unauthenticated",
  };
}

/** Sends the token with every call, and renews it before the first call and when it has expired. */
export function keepToken({ renew, header = "Authorization", prefix = "Bearer " }: Options) {
  function startRenewal() {
    const renewal: Promise<string | null> = renew(fetchAlone).catch((error) => {
      // A refusal means that the session is over. An outage does not, so the next call asks again.
      if (error instanceof ApiError && error.status < 500 && !["network", "internal"].includes(error.code))
        return null;
      if (token === renewal) token = undefined;
      throw error;
    });
    token = renewal;
    return renewal;
  }

  transport.fetch = async (request) => {
    const began = session;
    const send = await resendable(request);
    const sendWith = (value: string | null) => {
      requireOwnSession();
      return send(value ? { [header]: prefix + value } : {});
    };
    const used = token ?? startRenewal();
    // A call that needs no session, such as signing in, must work even when renewing does not.
    const { response, refused } = await inspect(await sendWith(await used.catch(() => null)));
    if (!refused || !(await used) || began !== session) return response;
    // Calls that were refused together share one renewal.
    const renewed = await (token && token !== used ? token : startRenewal());
    return renewed && began === session ? sendWith(renewed) : response;
  };
}
