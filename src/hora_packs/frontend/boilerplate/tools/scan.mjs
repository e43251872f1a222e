// Writes SARIF to $HORA_OUT: Biome's security rules over the app, and a search of every file for secrets.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";

const BIOME = "lint --only=security --skip=security/noSecrets --max-diagnostics=none --reporter=sarif src";
const SECRETS = {
  "private-key": /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[^-]{0,200}/g,
  "aws-key": /\b(AKIA|ASIA)[0-9A-Z]{16}\b/g,
  "github-token": /\b(gh[pousr]_[0-9A-Za-z]{36,}|github_pat_\w{50,})/g,
  "gitlab-token": /\bglpat-[\w-]{20,}/g,
  "google-key": /\bAIza[\w-]{35}/g,
  "model-api-key": /\bsk-(ant|proj)-[\w-]{32,}/g,
  "npm-token": /\bnpm_[0-9A-Za-z]{36}/g,
  "slack-token": /\bxox[abeprs]-[0-9A-Za-z-]{20,}/g,
  "stripe-key": /\b[rs]k_live_[0-9A-Za-z]{20,}/g,
};
const output = { encoding: "utf8", maxBuffer: 2 ** 28 };

function* secrets() {
  const listed = execFileSync(
    "git",
    ["ls-files", "-z", "--cached", "--others", "--exclude-standard"],
    output,
  );
  for (const uri of listed.split("\0")) {
    if (!uri || !statSync(uri, { throwIfNoEntry: false })?.isFile()) continue;
    const text = readFileSync(uri, "utf8");
    for (const [rule, pattern] of Object.entries(SECRETS)) {
      for (const found of text.matchAll(pattern)) {
        // The report is committed, so it tells secrets apart without holding one.
        const mark = createHash("sha256").update(found[0]).digest("hex").slice(0, 8);
        const startLine = text.slice(0, found.index).split("\n").length;
        yield {
          ruleId: `secret/${rule}`,
          level: "error",
          message: { text: `A secret (${mark}) is committed. Revoke it, and keep it on the server.` },
          locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine } } }],
        };
      }
    }
  }
}

const report = JSON.parse(spawnSync("node_modules/.bin/biome", BIOME.split(" "), output).stdout);
report.runs.push({ tool: { driver: { name: "secrets" } }, results: [...secrets()] });
writeFileSync(process.env.HORA_OUT, JSON.stringify(report));
