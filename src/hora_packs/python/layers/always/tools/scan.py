"""Writes SARIF to $HORA_OUT: Ruff's security rules over the app, and a search of every file for secrets."""

import hashlib
import json
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

RUFF = ".venv/bin/ruff check --config scan.toml --no-cache --no-respect-gitignore --output-format sarif app"
SENTENCE = re.compile(r"""["']([A-Z][a-z]*( [\w',-]+){2,}[.?]|\w+。)["']$""")
SECRETS = {
    "private-key": r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[^-]{0,200}",
    "aws-key": r"\b(AKIA|ASIA)[0-9A-Z]{16}\b",
    "github-token": r"\b(gh[pousr]_[0-9A-Za-z]{36,}|github_pat_\w{50,})",
    "gitlab-token": r"\bglpat-[\w-]{20,}",
    "google-key": r"\bAIza[\w-]{35}",
    "model-api-key": r"\bsk-(ant|proj)-[\w-]{32,}",
    "npm-token": r"\bnpm_[0-9A-Za-z]{36}",
    "slack-token": r"\bxox[abeprs]-[0-9A-Za-z-]{20,}",
    "stripe-key": r"\b[rs]k_live_[0-9A-Za-z]{20,}",
}


def secrets() -> Iterator[dict[str, Any]]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = os.fsdecode(subprocess.run(listing, capture_output=True, check=True).stdout).split("\0")
    for name in (name for name in names if Path(name).is_file()):
        text = Path(name).read_text(encoding="utf-8", errors="replace")
        for rule, pattern in SECRETS.items():
            for found in re.finditer(pattern, text):
                # The report is committed, so it tells secrets apart without holding one.
                mark = hashlib.sha256(found[0].encode()).hexdigest()[:8]
                line = text.count("\n", 0, found.start()) + 1
                place = {"artifactLocation": {"uri": name}, "region": {"startLine": line}}
                yield {
                    "ruleId": f"secret/{rule}",
                    "level": "error",
                    "message": {"text": f"A secret ({mark}) is committed. Revoke it, and use a setting."},
                    "locations": [{"physicalLocation": place}],
                }


def is_wording(result: dict[str, Any]) -> bool:
    """Ruff takes any text under a name such as `password` for a secret, even a sentence that asks for one."""
    if result["ruleId"] not in ("S105", "S106", "S107"):
        return False
    place = result["locations"][0]["physicalLocation"]
    lines = (
        Path(unquote(urlsplit(place["artifactLocation"]["uri"]).path)).read_text(encoding="utf-8").split("\n")
    )
    region = place["region"]
    return bool(
        SENTENCE.search(lines[region["startLine"] - 1][region["startColumn"] - 1 : region["endColumn"] - 1])
    )


if __name__ == "__main__":
    report = json.loads(subprocess.run(RUFF.split(), stdout=subprocess.PIPE).stdout)
    report["runs"][0]["results"] = [each for each in report["runs"][0]["results"] if not is_wording(each)]
    report["runs"].append({"tool": {"driver": {"name": "secrets"}}, "results": list(secrets())})
    Path(os.environ["HORA_OUT"]).write_text(json.dumps(report), encoding="utf-8")
