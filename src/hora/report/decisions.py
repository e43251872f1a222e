"""Findings, debts, waivers, questions and send-backs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from hora.records.dialogue import Dialogue
from hora.records.waivers import Waiver, in_force, waivers
from hora.report.sources import Sources
from hora.report.words import gist, prose, reason

_ORDER = ("open", "waived", "note", "settled")


@dataclass(frozen=True)
class Finding:
    id: str
    feature: str
    text: str
    state: str
    severity: str
    settled: str
    debt: bool
    assumed: bool  # A worker's choice, or a reviewer's reading, where the spec is silent.


@dataclass(frozen=True)
class Asked:
    id: str
    feature: str
    title: str
    detail: str
    options: list[str]
    open: bool
    answer: str
    by: str


@dataclass(frozen=True)
class SentBack:
    feature: str
    source: str
    text: str


def findings(sources: Sources) -> list[Finding]:
    """Of this version, and what earlier ones left unsettled."""
    held, found = in_force(sources.store), dict[object, Finding]()
    tasks = [each for each in sources.tasks if each[1].feature in sources.standing.features]
    for version, task in [*((hotfix.about["version"], hotfix) for hotfix in sources.hotfixes), *tasks]:
        for entry in (entry for entry in task.findings() if not entry["shown only"]):
            state = {False: "open", None: "note", True: "open" if entry["waived by"] else "settled"}[entry.checked]
            state = "waived" if state == "open" and entry["id"] in held else state
            key = entry["id"] if entry["debt"] else (task.feature, entry["id"])  # A hotfix's debt is copied to a task.
            if version == sources.version or state in ("open", "waived"):
                facts = (state, entry["severity"], prose(entry["settled"]), bool(entry["debt"]))
                assumed = bool(entry["assumed"] or entry["reading"])
                found[key] = Finding(entry["id"], task.feature, prose(entry.text), *facts, assumed)
    return sorted(found.values(), key=lambda finding: _ORDER.index(finding.state))


def accepted_risks(sources: Sources) -> list[Waiver]:
    return [replace(w, what=prose(w.what), reason=prose(w.reason)) for w in waivers(sources.store).values()]


def _asked(sources: Sources) -> Iterator[Asked]:
    pending = Dialogue(sources.store, sources.version).answers
    for question in sources.standing.questions.all():
        detail, by = question.detail, next((box["by"] for box in question.boxes if box["by"]), "")
        if question.category == "stuck":  # Its detail is a tool's output.
            failure = detail.removeprefix("The last failure:")
            detail = reason(detail) if failure == detail else f"The last failure: {gist(failure)}"
        given = pending.get(question.id) if question.blocks else None
        answer, by = (given.answer, given.by) if given else (question.answer, by)
        texts = (prose(question.title), prose(detail), [prose(option) for option in question.options])
        yield Asked(question.id, question.feature, *texts, question.blocks, prose(answer), by)


def questions(sources: Sources) -> list[Asked]:
    return sorted(_asked(sources), key=lambda question: not question.open)


def send_backs(sources: Sources) -> list[SentBack]:
    names = {"spec": "the spec", "person": "a person", "": "the engine"}
    return [
        SentBack(task.feature, names.get(entry["step"], f"checkpoint {entry['step']}"), reason(entry.text))
        for version, task in sources.tasks
        if version == sources.version
        for entry in task.history(outcome="sent back")
    ]
