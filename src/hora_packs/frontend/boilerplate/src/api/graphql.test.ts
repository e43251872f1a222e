import { expect, test } from "vitest";
import { errorOf } from "./graphql";

test("a GraphQL refusal carries its code and fields, and a crash is internal", () => {
  const extensions = { code: "invalid", fields: { title: "Required" } };
  expect(errorOf(200, [{ message: "Invalid", path: ["lend"], extensions }])).toMatchObject(extensions);
  expect(errorOf(200, [{ message: "Boom", path: ["lend"] }]).code).toBe("internal");
});

test.each([
  "Variable '$input' got invalid value None at 'input.copies'; Expected non-nullable type 'Int!' not to be None.",
  'Variable "$input" has invalid value at .lines[0].copies: Expected value of non-null type "Int!" not to be null.',
  "Variable '$input' has invalid value at .copies.",
  "Variable '$copies' of non-null type 'Int!' must not be null.",
])("a value that GraphQL itself refuses is a problem of its field: %s", (message) => {
  const error = errorOf(400, [{ message }]);
  expect([error.code, ...Object.keys(error.fields)]).toEqual(["invalid", "copies"]);
});
