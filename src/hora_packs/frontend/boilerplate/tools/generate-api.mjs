// Writes the API's types from the contract in $HORA_CONTRACT.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";

if (!process.env.HORA_CONTRACT) {
  console.error("Set HORA_CONTRACT to the path of the API's OpenAPI document.");
  process.exit(2);
}
const contract = readFileSync(process.env.HORA_CONTRACT, "utf8");

// Loading the generator takes most of the time, and the contract seldom changes.
const digest = createHash("sha256")
  .update(contract)
  .update(readFileSync("package-lock.json"))
  .update(readFileSync(new URL(import.meta.url)))
  .digest("hex");
const folder = "node_modules/.cache/api";
const cached = `${folder}/${digest}`;

if (!existsSync(cached)) {
  const { default: generate, astToString } = await import("openapi-typescript");
  const types = astToString(await generate(JSON.parse(contract), { defaultNonNullable: false }));
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${cached}.${process.pid}`, `// Generated from the contract. Do not edit.\n\n${types}`);
  renameSync(`${cached}.${process.pid}`, cached);
}
writeFileSync("src/api/schema.d.ts", readFileSync(cached));
