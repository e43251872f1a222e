"""The stack's scanners leave no blocking result that a person has not waived."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from hora.base.text import digest, one_line
from hora.gates.baseline import beside, sift
from hora.gates.site import Site
from hora.gates.verdict import Fault, refuse
from hora.stack import processes
from hora.stack.handbook import Severity
from hora.stack.processes import Checkout

_LEVELS: dict[str, Severity] = {"error": "high", "warning": "medium"}


def _results(sarif: Any, checkout: Checkout) -> Iterator[dict[str, str]]:
    if not sarif["runs"]:
        raise Fault("The scanner's report holds no run.")
    times = Counter[str]()
    for run in sarif["runs"]:
        for attempt in (each for each in run.get("invocations", []) if not each.get("executionSuccessful", True)):
            why = " ".join(note["message"]["text"] for note in attempt.get("toolExecutionNotifications", []))
            raise Fault(one_line(f"The scanner {run['tool']['driver']['name']} could not finish. {why}", 600))
        rules = run.get("tool", {}).get("driver", {}).get("rules") or []
        usual = {rule["id"]: rule.get("defaultConfiguration", {}).get("level") for rule in rules}
        for result in run.get("results") or []:
            level = result.get("level") or usual.get(result.get("ruleId")) or "warning"
            if not checkout.origin.blocks(severity := _LEVELS.get(level, "low")):
                continue
            where = (result.get("locations") or [{}])[0].get("physicalLocation", {})
            path = unquote(where.get("artifactLocation", {}).get("uri", "")).rpartition(f"{checkout.path}/")[2]
            said = f"{result.get('ruleId', 'scanner')}: {one_line(result['message']['text'], 300)}"
            times[key := f"{path} {said}"] += 1
            again = [str(times[key])] if times[key] > 1 else []  # So that a waiver covers only one of them.
            yield {
                "id": "f_" + digest(checkout.name, path, said, *again, length=6),  # The same after lines move.
                "text": f"{checkout.name}/{path}:{where.get('region', {}).get('startLine', 1)}: {said}",
                "severity": severity,
            }


def read_results(report: bytes, checkout: Checkout) -> list[dict[str, str]]:
    """The blocking results of a SARIF report."""
    try:
        return list(_results(json.loads(report), checkout))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Fault(f"The scanner's report is not SARIF: {error!r}") from None


def scan(site: Site, checkout: Checkout) -> str:
    if "scan" not in checkout.origin.commands:
        return "a scanner is absent"
    found = read_results(processes.produce(checkout, "scan", site.env)[0], checkout)
    found, old = sift(site, checkout, "scan", found, lambda result: re.sub(r":\d+: ", ": ", result["text"], count=1))
    site.facts["scanned", checkout.name] = found
    refuse(f"{result['id']} {result['text']}" for result in found if result["id"] not in site.scope.waived)
    nothing = f"scanners find nothing{' new' if old else ''}"
    return nothing + (f" but {len(found)} waived" if found else "") + beside(len(old), "found")
