// Turns an OpenAPI contract into TypeScript types.

/** The text of each generated file. There is none if the contract has no paths. */
export default async function generate(contract) {
  if (contract.graphql || !Object.keys(contract.paths ?? {}).length) return {};
  const { default: fromOpenapi, astToString } = await import("openapi-typescript");
  return { "schema.d.ts": astToString(await fromOpenapi(contract, { defaultNonNullable: false })) };
}
