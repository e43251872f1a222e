"""Writes SARIF to $HORA_OUT: what the OSV database at the given address knows of the locked packages."""

import json
import os
import re
import sys
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

LOCK = "requirements.lock"


def vulnerabilities(address: str) -> list[dict[str, Any]]:
    pins = re.findall(r"^([\w.-]+)==([^\s;]+)", Path(LOCK).read_text(encoding="utf-8"), re.MULTILINE)
    queries = [{"package": {"ecosystem": "PyPI", "name": name}, "version": version} for name, version in pins]
    body = json.dumps({"queries": queries}).encode()
    with urlopen(Request(address, body, {"Content-Type": "application/json"}), timeout=30) as answer:
        results = json.load(answer)["results"]
    return [
        {
            "ruleId": known["id"],
            "level": "error",
            "message": {"text": f"{name} {version} has a known vulnerability."},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": LOCK}}}],
        }
        for (name, version), result in zip(pins, results, strict=True)
        for known in result.get("vulns", [])
    ]


if __name__ == "__main__":
    run: dict[str, Any] = {"tool": {"driver": {"name": "OSV"}}}
    try:
        run["results"] = vulnerabilities(sys.argv[1])
    except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
        notes = [{"message": {"text": f"Its database could not be reached: {error}"}}]
        run["invocations"] = [{"executionSuccessful": False, "toolExecutionNotifications": notes}]
    Path(os.environ["HORA_OUT"]).write_text(json.dumps({"version": "2.1.0", "runs": [run]}), encoding="utf-8")
