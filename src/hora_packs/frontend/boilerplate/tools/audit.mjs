// Writes SARIF to $HORA_OUT: what `npm audit` knows of the locked packages.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";

const LEVELS = { critical: "error", high: "error", moderate: "warning" };
// Offline, npm would skip the audit and report no vulnerability.
const AUDIT = "audit --json --package-lock-only --include=dev --offline=false --fetch-retries=0";

function vulnerabilities() {
  const done = spawnSync("npm", AUDIT.split(" "), { encoding: "utf8", maxBuffer: 2 ** 28 });
  const report = JSON.parse(done.stdout);
  if (!report.vulnerabilities) throw new Error(report.message || done.stderr);
  return Object.values(report.vulnerabilities)
    .flatMap(({ via }) => via)
    .filter((advisory) => typeof advisory === "object")
    .map((advisory) => ({
      ruleId: String(advisory.url ?? advisory.source).replace(/.*\//, ""),
      level: LEVELS[advisory.severity] ?? "note",
      message: { text: `${advisory.name} ${advisory.range}: ${advisory.title}` },
      locations: [{ physicalLocation: { artifactLocation: { uri: "package-lock.json" } } }],
    }));
}

const run = { tool: { driver: { name: "npm audit" } } };
try {
  run.results = vulnerabilities();
} catch (error) {
  const notes = [{ message: { text: `Its database could not be reached: ${error.message}` } }];
  run.invocations = [{ executionSuccessful: false, toolExecutionNotifications: notes }];
}
writeFileSync(process.env.HORA_OUT, JSON.stringify({ version: "2.1.0", runs: [run] }));
