import { expect, test } from "vitest";
import { ApiError, messageFor } from "./errors";

test("an unknown code gets the generic message, never the server's text", () => {
  const generic = messageFor(new Error("Oops"));
  expect(messageFor(new ApiError(409, { code: "never_declared", message: "Row 7" }))).toBe(generic);
  expect(messageFor(new ApiError(403, { code: "forbidden" }))).not.toBe(generic);
});
