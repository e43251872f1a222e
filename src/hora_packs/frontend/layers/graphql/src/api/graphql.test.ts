import { expect, test } from "vitest";
import { errorOf } from "./graphql";

test("a GraphQL refusal carries its code and fields, and a crash is internal", () => {
  const extensions = { code: "invalid", fields: { title: "Required" } };
  expect(errorOf(200, [{ message: "Invalid", path: ["lend"], extensions }])).toMatchObject(extensions);
  expect(errorOf(200, [{ message: "Boom", path: ["lend"] }]).code).toBe("internal");
});

test("values that GraphQL itself refuses are problems of their fields, and an outage is not", () => {
  const problems = ["copies", "dueOn"].map((name) => ({ extensions: { fields: { [name]: "Not valid" } } }));
  const error = errorOf(200, problems);
  expect([error.code, ...Object.keys(error.fields)]).toEqual(["invalid", "copies", "dueOn"]);
  expect(errorOf(502, [{ message: "Down" }]).code).toBe("internal");
});
