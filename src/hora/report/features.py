"""Each feature's checkpoints, and what stands behind each of its use cases and criteria."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from hora.flow.standing import SWEEP, Step
from hora.flow.status import spending
from hora.gates.verdict import ITEM_ID
from hora.records.landed import accepted_tests
from hora.records.task import Task
from hora.report.sources import Sources, label
from hora.report.words import gist, masked, prose, reason
from hora.spec.model import Item

# Each state with its name, from the one that most needs a look to the one that least does.
STATES = {
    "blocked": "Waits for a person",
    "failed": "Failed",
    "claimed": "Only claimed",
    "open": "Not done",
    "waived": "Passed with a waiver",
    "judged": "Judged",
    "both": "Measured and judged",
    "measured": "Measured",
    "exempt": "Not applicable",
}
_BASES = {"measured": "measured", "judged": "judged", "measured and judged": "both"}
_DONE = ("waived", "judged", "both", "measured", "exempt")


@dataclass(frozen=True)
class Check:
    step: Step
    state: str
    evidence: str


@dataclass(frozen=True)
class Proof:
    """Of a use case or a criterion."""

    id: str
    text: str
    state: str
    says: str
    tests: list[tuple[str, str]]  # Where each runs, and its name.
    against: str  # What its tests were seen to fail against.


@dataclass(frozen=True)
class Row:
    id: str
    title: str
    depends: tuple[str, ...]
    unverified: list[str]  # Features that it rests on, and that the spec only lists.
    state: str  # `accepted`, `building`, `new`, or the state of the checkpoint that holds it up.
    says: str
    checks: list[Check]
    use_cases: list[Proof]
    criteria: list[Proof]
    spending: dict[str, Any]
    seconds: int
    retries: int
    send_backs: int

    @property
    def label(self) -> str:
        return label(self.id)

    @property
    def cells(self) -> dict[int, str]:
        """With several frontends, a checkpoint is as far as the one that is furthest behind."""
        order = list(STATES)
        return {c.step.number: c.state for c in sorted(self.checks, key=lambda c: order.index(c.state), reverse=True)}


def _checks(sources: Sources, feature: str, task: Task, parked: bool) -> Iterator[Check]:
    standing = sources.standing
    states = standing.states(feature)
    waiting = set(standing.next_steps(feature)) if parked else set()
    last = {entry["step"]: entry for entry in task.history()}
    waived = {f["due"] or "18" for f in task.findings() if f["waived by"] and not f["shown only"]}
    for step, state in states.items():
        tick, latest = task.tick(step.key), last.get(step.key)
        failure = gist(latest.text) if latest and latest["outcome"] == "failed" else ""
        if "claimed" in (state, task.state(step.key)) or (state == "passed" and tick["basis"] not in _BASES):
            yield Check(step, "claimed", "It is ticked, with no evidence beside it.")
        elif state == "not-applicable":
            yield Check(step, "exempt", prose(tick["n/a"] or standing.exemption(step)))
        elif state == "passed":
            yield Check(step, "waived" if step.key in waived else _BASES[tick["basis"]], tick.text.partition(" — ")[2])
        elif step in waiting:
            yield Check(step, "blocked", failure)
        elif failure:
            yield Check(step, "failed", failure)
        elif latest and latest["outcome"] == "sent back":
            yield Check(step, "failed", reason(latest.text))
        else:
            yield Check(step, "open", "It was begun, or has been reopened." if tick.checked or tick["begun"] else "")


def _tests(sources: Sources) -> dict[str, list[tuple[str, str]]]:
    """By id, the tests that passed at the last landing."""
    found = defaultdict(list)
    for name in sources.tips:
        for line in accepted_tests(sources.store, name):
            for item in set(ITEM_ID.findall(line)):
                found[item].append(_test(name, line))
    return found


def _test(repository: str, line: str) -> tuple[str, str]:
    suite, _, name = line.partition(" ")
    return f"{repository}{', live' * (suite == 'live_test')}", masked(name)


def _proofs(
    items: tuple[Item, ...], task: Task, checks: list[Check], passed: Mapping[str, list[tuple[str, str]]]
) -> Iterator[Proof]:
    entries, accepted = task.criteria(), all(check.state in _DONE for check in checks)
    for item in items:
        fields = entries[item.id].fields if item.id in entries else {}
        repository, numbers = fields.get("repository", ""), (9, 16) if item.id.startswith("uc_") else (6, 16)
        own = [c for c in checks if c.step.number in numbers and c.state != "exempt"]
        states = {c.state for c in own if repository in ("", c.step.repository) or numbers[0] == 9}
        findings = [finding for finding in task.findings() if item.id in finding.text]
        tests = passed.get(item.id, []) if accepted else []
        if any(finding.checked is False for finding in findings):
            state, says = "failed", "A finding is open"
        elif any(finding["waived by"] for finding in findings):
            state, says = "waived", "Waived"
        elif accepted:
            state, says = ("measured", "Measured") if tests else ("judged", "Judged, with no test on record")
        elif "claimed" in states or checks[-1].state == "claimed":
            state, says = "claimed", "Only claimed"
        elif states and states.issubset(_DONE):
            state, says = "building", "Passed in its lane, not accepted"
        else:
            state, says = "open", "Not proven"
        tests = tests or [_test(repository, line) for line in fields.get("tests", "").split("\n") if line]
        against = fields.get("against", "a stand-in") if fields.get("seen to fail") else ""
        yield Proof(item.id, masked(item.text), state, says, tests, against)


def _summary(checks: list[Check], task: Task, parked: bool, awaited: list[str]) -> tuple[str, str]:
    states = {check.state for check in checks}
    if states.issubset(_DONE):
        return "accepted", "Accepted with a waiver" if "waived" in states else "Accepted"
    if parked:
        return "blocked", STATES["blocked"]
    if "claimed" in states:
        return "claimed", STATES["claimed"]
    if failed := next((check for check in checks if check.state == "failed"), None):
        return "failed", f"Failed at {failed.step.number}"
    if awaited and not any(check.state in _DONE and check.step.number > 2 for check in checks):
        return "new", f"Waits for {label(awaited[0]) if len(awaited) == 1 else f'{len(awaited)} features'}"
    if states.issubset(("open", "exempt")) and not any(entry["step"] != "0" for entry in task.history()):
        return "new", "Not started"
    return "building", f"At {next(check.step.number for check in checks if check.state not in _DONE)} of 18"


def rows(sources: Sources) -> list[Row]:
    standing, found = sources.standing, list[Row]()
    passed, parked, unaccepted = _tests(sources), standing.parked(), set[str]()
    for feature in standing.features.values() if sources.spec.features else ():
        (version, task), own = sources.evidence(feature.id), standing.task(feature.id)
        checks = list(_checks(sources, feature.id, task, feature.id in parked))
        awaited = [name for name in feature.depends if name in unaccepted]
        state, says = _summary(checks, task, feature.id in parked, awaited)
        if feature.id == SWEEP and state == "accepted" and awaited:
            state, says = "building", "Must run again"
        unaccepted |= {feature.id} if state != "accepted" else set()
        found.append(
            Row(
                feature.id,
                masked(feature.title),
                () if feature.id == SWEEP else feature.depends,
                standing.unverified(feature.id),
                state,
                says + (f" in {version}" if version != sources.version else ""),
                checks,
                list(_proofs(feature.use_cases, task, checks, passed)),
                list(_proofs(feature.criteria, task, checks, passed)),
                spending(own.calls()),
                sum(int(entry["seconds"]) for entry in own.history() if entry["seconds"].isdecimal()),
                len(own.history(outcome="failed")),
                len(own.history(outcome="sent back")),
            )
        )
    return found
