"""What a hotfix may not do, as far as the engine can measure it."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from hora.flow.hotfix.released import HotfixLane
from hora.gates.verdict import Fault

_MIGRATION = re.compile(r"migrat", re.IGNORECASE)
_WAY_BACK = re.compile(r"\bdown(grade)?\b\s*[(:=]|^\W*(goose|migrate)\W+down\b", re.IGNORECASE | re.MULTILINE)
_WAY_FORWARD = re.compile(r"\bup(grade)?\b\s*[(:=]", re.IGNORECASE)
_DESTROYS = re.compile(
    r"\b(drop|remove|delete|rename)[\W_]?(table|column|field|model|schema|database)|\btruncate\b|\bdelete\s+from\b"
    r"|\balter\s+table\b[^;]*?\b(drop\s+(?!constraint|index|default|not\s)|rename\b)|\.delete\(",
    re.IGNORECASE,
)
_AUTHORISATION = re.compile(
    r"auth|permi(t|ssion)|role|admin|owner|session|token|cookie|password|credential|log.?in|sign.?in|forbid|\b40[13]\b",
    re.IGNORECASE,
)


class Refused(Exception):
    """The change is more than a hotfix may make."""


def _forward_part(text: str) -> str:
    """Undoing a harmless migration drops what it added."""
    if not (back := _WAY_BACK.search(text)):
        return text
    forward = _WAY_FORWARD.search(text, back.end())
    return text[: back.start()] + (text[forward.start() :] if forward else "")


def _routes(lane: HotfixLane, name: str, commit: str) -> set[str]:
    repo, pattern, routes = lane.run.repos[name], lane.run.origins[name].manifests.get("screens"), set[str]()
    for path in (path for path in repo.files(commit) if pattern and PurePosixPath(path).match(pattern)):
        with suppress(ValueError, LookupError, TypeError):
            routes |= {screen["route"] for screen in json.loads(repo.git("show", f"{commit}:{path}"))["screens"]}
    return routes


def _in_files(lane: HotfixLane, name: str, commit: str) -> Iterator[str]:
    repo, origin, base = lane.run.repos[name], lane.run.origins[name], lane.base(name)
    for path, status in repo.changes(base, commit).items():
        if origin.holds(path, "dependencies"):
            yield f"It changes the dependencies, in {name}/{path}."
        elif origin.kind != "frontend" and _MIGRATION.search(path) and not origin.holds(path, "tests", "runner"):
            if status != "A":
                yield f"It rewrites {name}/{path}, which belongs to migrations that have been applied."
            elif found := _DESTROYS.search(_forward_part(repo.git("show", f"{commit}:{path}"))):
                yield f"It has a destructive migration: `{found[0]}` in {name}/{path}."
    for route in sorted(_routes(lane, name, commit) - _routes(lane, name, base)):
        yield f"It adds a screen to {name}, at {route}."


async def _disagreement(lane: HotfixLane, name: str, commit: str) -> str:
    """Code that does not run is no change to the contract. The fix's own gates will meet that."""
    assert lane.landed, "a lane catches up before its gates run"
    lab, scope = lane.run.lab, lane.whole_scope(lane.landed)
    async with lab.bench({name: commit}) as bench:
        with suppress(Fault):
            await lab.regenerate(bench, name, scope)
        verdict, *_ = await lab.measure(
            bench, replace(scope, origins={name: scope.origins[name]}), [("contract", name)]
        )
    heading, _, differences = verdict.fault.partition("\n")
    return differences if "disagree" in heading else ""


async def require_limits(lane: HotfixLane, commits: Mapping[str, str]) -> None:
    reasons = [reason for name, commit in commits.items() for reason in _in_files(lane, name, commit)]
    name = lane.run.standing.backend
    if not reasons and name in commits and "export_contract" in lane.run.origins[name].commands:
        found = await _disagreement(lane, name, commits[name])
        if found and found != await _disagreement(lane, name, lane.base(name)):  # Else that is the bug itself.
            reasons.append(f"It changes the contract of {lane.run.spec.version}:\n{found}")
    if reasons:
        raise Refused("\n".join(reasons))


def why_audit(lane: HotfixLane) -> str:
    """Any sign of authorisation is enough: a needless audit costs one call."""
    if lane.hotfix.history(step="4"):
        return "an earlier form of the fix was"
    if lane.hotfix.about["authorisation"]:
        return "admission found that it touches authorisation"
    for name, origin in lane.run.origins.items():
        for path in (path for path in lane.changed(name, lane.base(name)) if not origin.holds(path, "tests")):
            if origin.holds(path, "shared") or _MIGRATION.search(path):
                return f"it changes {name}/{path}, on which other features rest"
            diff = lane.run.repos[name].diff(lane.base(name), lane.head(name), [path], "-U1")
            if found := _AUTHORISATION.search(re.sub(r"(?m)^@@.*", "", diff)):
                return f"its change to {name}/{path} is near `{found[0]}`"
    return ""
