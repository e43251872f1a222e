// Turns a GraphQL contract into TypeScript: its named types, and a typed document for each operation.
const SCALARS = {
  Boolean: "boolean",
  Date: "string",
  DateTime: "string",
  Float: "number",
  ID: "string",
  Int: "number",
  String: "string",
};
const quote = JSON.stringify;
const inline = (members) => `{ ${members.join("; ")} }`;
const block = (lines, end) => `{\n${lines.map((line) => `  ${line}${end}\n`).join("")}}`;

function describe(graphql, sdl) {
  const { getNamedType, isEnumType, isListType, isNonNullType } = graphql;
  const { isInputObjectType, isObjectType, isRequiredArgument, isScalarType } = graphql;
  // A contract may have no Query, which a valid schema needs.
  const schema = graphql.buildSchema(sdl, { assumeValid: true });
  const roots = { query: schema.getQueryType(), mutation: schema.getMutationType() };

  const nameOf = (type) =>
    isScalarType(type) ? (SCALARS[type.name] ?? "unknown") : `Schemas["${type.name}"]`;

  function wrap(type, inner) {
    const bare = isNonNullType(type) ? type.ofType : type;
    const text = isListType(bare) ? `Array<${wrap(bare.ofType, inner)}>` : inner;
    return bare === type ? `${text} | null` : text;
  }

  const input = (field) =>
    `${field.name}${isRequiredArgument(field) ? "" : "?"}: ${wrap(field.type, nameOf(getNamedType(field.type)))}`;

  /** Every field, as deep as no type comes round again. That is also what the contract's examples hold. */
  function select(type, above) {
    const inside = [...above, type];
    const all = Object.values(type.getFields());
    const fields = all
      .filter((field) => !inside.includes(getNamedType(field.type)))
      .map((field) => ({ name: field.name, ...output(field.type, inside) }));
    const asked = fields.map(({ name, selection }) => `${name} ${selection}`.trim());
    return {
      selection: `{ ${asked.join(" ") || "__typename"} }`,
      code: inline(fields.map(({ name, code }) => `${name}: ${code}`)),
      whole: fields.length === all.length && fields.every((field) => field.whole),
    };
  }

  /** What a cycle cut short is spelt out, so that no type promises a field that was not asked for. */
  function output(type, above) {
    const named = getNamedType(type);
    const { selection = "", code, whole = true } = isObjectType(named) ? select(named, above) : {};
    return { selection, whole, code: wrap(type, whole || !above.length ? nameOf(named) : code) };
  }

  function define(type) {
    if (isEnumType(type))
      return type
        .getValues()
        .map(({ name }) => quote(name))
        .join(" | ");
    return isInputObjectType(type)
      ? inline(Object.values(type.getFields()).map(input))
      : select(type, []).code;
  }

  function operation(kind, { name, args, type }) {
    const { selection, code } = output(type, []);
    const list = (word) => (args.length ? `(${args.map(word).join(", ")})` : "");
    // An argument that has a default may be left out, so its variable must be nullable.
    const variables = list(
      (arg) => `$${arg.name}: ${isRequiredArgument(arg) ? arg.type : graphql.getNullableType(arg.type)}`,
    );
    const document = `${kind} ${name}${variables} { ${name}${list((arg) => `${arg.name}: $${arg.name}`)} ${selection} }`;
    const [problem] = graphql.validate(schema, graphql.parse(document));
    if (problem)
      throw new Error(`The contract's ${name} cannot be called for all its fields: ${problem.message}`);
    return {
      name,
      document,
      result: code,
      variables: args.length ? inline(args.map(input)) : "Record<string, never>",
    };
  }

  return {
    types: Object.values(schema.getTypeMap())
      .filter(
        (type) => !type.name.startsWith("__") && !isScalarType(type) && !Object.values(roots).includes(type),
      )
      .map((type) => `${type.name}: ${define(type)}`)
      .sort(),
    operations: Object.entries(roots)
      .flatMap(([kind, root]) =>
        Object.values(root?.getFields() ?? {}).map((field) => operation(kind, field)),
      )
      .sort((a, b) => (a.name < b.name ? -1 : 1)),
  };
}

/** The text of each generated file. They declare nothing if the contract has no GraphQL. */
export default async function generate({ graphql: sdl, path = "/api/graphql" }) {
  if (!path.startsWith("/api/")) throw new Error(`GraphQL is at ${path}, but the app passes on only /api/.`);
  const { types = [], operations = [] } = sdl?.trim() ? describe(await import("graphql"), sdl) : {};
  const signatures = operations.map((o) => `${o.name}: { variables: ${o.variables}; result: ${o.result} }`);
  const documents = operations.map((o) => `${o.name}: ${quote(o.document)}`);
  return {
    "schema.d.ts": `export type paths = Record<string, never>;
export interface components {
  schemas: Schemas;
}
interface Schemas ${block(types, ";")}
`,
    "operations.ts": `import type { components } from "./schema";

type Schemas = components["schemas"];

export const endpoint = ${quote(path)};

export interface Operations ${block(signatures, ";")}

export const documents: Record<string, string> = ${block(documents, ",")};
`,
  };
}
