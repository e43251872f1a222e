import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "./errors";
import { keepToken, setToken } from "./token";
import { transport } from "./transport";

const request = (path: string) => new Request(`http://127.0.0.1${path}`, { method: "POST", body: path });
const send = async (path = "/private") => (await transport.fetch(request(path))).text();
const refusal = { errors: [{ extensions: { code: "unauthenticated" } }] };
let server: { renewals: number; valid: string; failure?: ApiError };
let before: typeof transport.fetch;

beforeEach(() => {
  server = { renewals: 0, valid: "" };
  vi.stubGlobal("fetch", async (sent: Request) => {
    const body = await sent.text();
    if (body === "/renew") server.valid = `token-${++server.renewals}`;
    const allowed = body !== "/private" || sent.headers.get("Authorization") === `Bearer ${server.valid}`;
    return allowed ? new Response(body) : Response.json(refusal);
  });
  before = transport.fetch;
  setToken(undefined);
  keepToken({
    renew: async (fetch) => {
      await fetch(request("/renew"));
      if (server.failure) throw server.failure;
      return server.valid;
    },
  });
});

afterEach(() => {
  transport.fetch = before;
});

test("calls share one renewal at the start, and one when the token expires", async () => {
  expect(await Promise.all([send(), send()])).toEqual(["/private", "/private"]);
  expect(server.renewals).toBe(1);
  server.valid = "expired";
  expect(await Promise.all([send(), send()])).toEqual(["/private", "/private"]);
  expect(server.renewals).toBe(2);
});

test("a refused renewal is not tried again", async () => {
  server.failure = new ApiError(200, { code: "unauthenticated" });
  expect(JSON.parse(await send())).toEqual(refusal);
  await send();
  expect(server.renewals).toBe(1);
});

test.each(["internal", "too_many_attempts"])("%s neither signs out nor stops a public call", async (code) => {
  server.failure = new ApiError(200, { code });
  await expect(send()).rejects.toBe(server.failure);
  expect(await send("/public")).toBe("/public");
  server.failure = undefined;
  expect(await send()).toBe("/private");
});

test("a call is never repeated in someone else's session", async () => {
  setToken("expired");
  const late = send();
  await Promise.resolve();
  setToken("another");
  expect(JSON.parse(await late)).toEqual(refusal);
  expect(server.renewals).toBe(0);
});
