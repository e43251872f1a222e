import { expect, test, vi } from "vitest";
import { onUnauthenticated, unwrap } from "./client";

const answer = (status: number, body: unknown) =>
  Promise.resolve({ response: new Response(null, { status }), [status < 400 ? "data" : "error"]: body });

test("a success gives its body", async () => {
  expect(await unwrap(answer(200, { id: 1 }))).toEqual({ id: 1 });
});

test("a refusal carries its code and fields", async () => {
  const refusal = { code: "invalid", message: "Invalid", fields: { title: "Required" } };
  await expect(unwrap(answer(422, refusal))).rejects.toMatchObject({ status: 422, ...refusal });
});

test("an answer that is not the API's, or none, is still an ApiError", async () => {
  await expect(unwrap(answer(503, "<html>"))).rejects.toMatchObject({ code: "internal" });
  await expect(unwrap(Promise.reject(new TypeError("Failed")))).rejects.toMatchObject({ code: "network" });
});

test("listeners hear of a 401 and of nothing else", async () => {
  const listener = vi.fn();
  const stop = onUnauthenticated(listener);
  await Promise.allSettled([unwrap(answer(401, {})), unwrap(answer(403, {}))]);
  stop();
  expect(listener).toHaveBeenCalledOnce();
});
