// Writes src/api/'s generated files from the contract in $HORA_CONTRACT, with each other generate-*.mjs here.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";

if (!process.env.HORA_CONTRACT) {
  console.error("Set HORA_CONTRACT to the path of the API's contract.");
  process.exit(2);
}
const text = readFileSync(process.env.HORA_CONTRACT, "utf8");

const scripts = readdirSync("tools")
  .filter((name) => name.startsWith("generate-"))
  .sort();

async function generate(contract) {
  const files = {};
  for (const name of scripts.filter((name) => name !== "generate-api.mjs")) {
    Object.assign(files, await (await import(`./${name}`)).default(contract));
  }
  return files;
}

// Loading a generator takes most of the time, and the contract seldom changes.
const hash = createHash("sha256").update(text);
for (const file of ["package-lock.json", ...scripts.map((name) => `tools/${name}`)]) {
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
