import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { keepToken, setToken } from "./token";
import { transport } from "./transport";
import { announceSession, onSessionElsewhere } from "./windows";

const mark = () => localStorage.getItem("session-mark");
const signInElsewhere = () => localStorage.setItem("session-mark", "another");
const send = () => transport.fetch(new Request("http://127.0.0.1/write", { method: "POST" }));
const before = transport.fetch;
const leave = vi.fn();
const server = vi.fn(async () => new Response(null, { status: 401 }));
let stop: () => void;

beforeEach(() => {
  vi.clearAllMocks();
  vi.stubGlobal("fetch", server);
  stop = onSessionElsewhere(leave);
});

afterEach(() => {
  stop();
  transport.fetch = before;
});

test.each(["storage", "pageshow"])("a window leaves another window's session, not its own: %s", (event) => {
  announceSession(true);
  window.dispatchEvent(new Event(event));
  expect(leave).not.toHaveBeenCalled();
  signInElsewhere();
  window.dispatchEvent(new Event(event));
  expect(leave).toHaveBeenCalledOnce();
});

test("each sign-in is announced, and a sign-out only once", () => {
  const marks = ["first", "second", null, null].map((token) => {
    setToken(token);
    return mark();
  });
  expect(new Set(marks).size).toBe(3);
  expect(marks[3]).toBe(marks[2]);
});

test("a window that has not heard yet sends nothing", async () => {
  signInElsewhere();
  await expect(send()).rejects.toThrow("Another window");
  expect(server).not.toHaveBeenCalled();
  expect(leave).toHaveBeenCalled();
});

test("a refused call is not repeated with a token renewed from the next person's cookie", async () => {
  setToken("revoked");
  keepToken({
    renew: async () => {
      signInElsewhere();
      return "theirs";
    },
  });
  await expect(send()).rejects.toThrow("Another window");
  expect(server).toHaveBeenCalledOnce();
});
