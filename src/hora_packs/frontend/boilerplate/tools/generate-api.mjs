// Writes the API's types, and the operations of a GraphQL API, from the contract in $HORA_CONTRACT.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";

if (!process.env.HORA_CONTRACT) {
  console.error("Set HORA_CONTRACT to the path of the API's contract.");
  process.exit(2);
}
const text = readFileSync(process.env.HORA_CONTRACT, "utf8");

async function generate(contract) {
  const { fromGraphql } = await import("./generate-graphql.mjs");
  const files = await fromGraphql(contract);
  if (contract.graphql || !Object.keys(contract.paths ?? {}).length) return files;
  const { default: fromOpenapi, astToString } = await import("openapi-typescript");
  return { ...files, "schema.d.ts": astToString(await fromOpenapi(contract, { defaultNonNullable: false })) };
}

// Loading a generator takes most of the time, and the contract seldom changes.
const hash = createHash("sha256").update(text);
for (const file of ["package-lock.json", "tools/generate-api.mjs", "tools/generate-graphql.mjs"]) {
  hash.update(readFileSync(file));
}
const folder = "node_modules/.cache/api";
const cached = `${folder}/${hash.digest("hex")}`;

if (!existsSync(cached)) {
  const files = await generate(JSON.parse(text));
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${cached}.${process.pid}`, JSON.stringify(files));
  renameSync(`${cached}.${process.pid}`, cached);
}
for (const [name, code] of Object.entries(JSON.parse(readFileSync(cached, "utf8")))) {
  writeFileSync(`src/api/${name}`, `// Generated from the contract. Do not edit.\n\n${code}`);
}
