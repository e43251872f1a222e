// Writes JSON to $HORA_OUT: for each source file, the source files that it imports at run time, as Vite sees them.
import { readdirSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { build } from "vite";

const sources = readdirSync("src", { recursive: true })
  .map((name) => `src/${name}`)
  .filter((path) => /\.[jt]sx?$/.test(path) && !/^src\/test\/|\.(test|d)\.tsx?$/.test(path))
  .sort();
const imports = Object.fromEntries(sources.map((path) => [path, []]));

function buildEnd() {
  for (const id of this.getModuleIds()) {
    const { importedIds, dynamicallyImportedIds } = this.getModuleInfo(id);
    const found = new Set([...importedIds, ...dynamicallyImportedIds].map((to) => relative(".", to)));
    imports[relative(".", id)]?.push(...sources.filter((path) => found.has(path)));
  }
}

await build({
  configFile: "vite.config.ts",
  logLevel: "error",
  plugins: [{ name: "imports", buildEnd }],
  build: {
    write: false,
    minify: false,
    // Packages and styles are not read, which keeps this quick.
    rolldownOptions: {
      input: sources,
      external: (id) => !/^([./\0]|@\/|src\/)/.test(id) || id.endsWith(".css"),
    },
  },
});
writeFileSync(process.env.HORA_OUT, JSON.stringify(imports));
