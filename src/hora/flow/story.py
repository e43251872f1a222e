"""The facts behind `hora why`: all that the records hold about one feature, version by version."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from hora.base.errors import HoraError
from hora.flow.interview.draft import Draft
from hora.flow.standing import SWEEP, Standing, is_released
from hora.flow.status import spending, waiver_facts
from hora.records.approvals import Approvals
from hora.records.dialogue import Dialogue
from hora.records.page import Entry
from hora.records.store import Store
from hora.records.task import Task, unpack_commits
from hora.records.waivers import waivers
from hora.spec.model import Feature
from hora.spec.resolve import versions


def find_feature(known: list[str], typed: str) -> str:
    name = typed.removeprefix("#")
    if found := next((each for each in (name, f"_{name}") if each in known), None):
        return found
    near = get_close_matches(name, known, 3)
    hint = f"Did you mean {' or '.join(each.lstrip('_') for each in near)}?" if near else "`hora status` lists them."
    raise HoraError(f"There is no feature `{typed}`. {hint}")


def _picked(entry: Entry, *names: str) -> dict[str, Any]:
    return {"text": entry.text} | {name.replace(" ", "_"): entry[name] for name in names}


def _questions(standing: Standing, feature: Feature, dialogue: Dialogue) -> Iterator[dict[str, Any]]:
    """The interview's questions belong to no feature, so those that name this one are taken."""
    for asked in dialogue.questions:
        said = f"{asked.text} {asked.context}".casefold()
        if f"#{feature.id}".casefold() in said or (feature.title and feature.title.casefold() in said):
            yield {"id": asked.id, "text": asked.text, "answer": asked.answer, "by": asked.by}
    for question in (each for each in standing.questions.all() if each.feature == feature.id):
        waiting = dialogue.answers.get(question.id)  # Answered, and perhaps not in the spec yet.
        by = waiting.by if waiting else next((box["by"] for box in question.boxes if box["by"]), "")
        answer = question.answer or (waiting.answer if waiting else "")
        yield {"id": question.id, "text": question.title, "detail": question.detail, "answer": answer, "by": by}


def _history(task: Task) -> Iterator[dict[str, Any]]:
    for entry in task.history():
        numbers = {name: int(entry[name]) if entry[name].isdigit() else None for name in ("attempt", "seconds")}
        yield (
            _picked(entry, "outcome", "step", "stage", "role") | numbers | {"commits": unpack_commits(entry["commits"])}
        )


def _finding(entry: Entry) -> dict[str, Any]:
    state = "waived" if entry["waived by"] else {True: "settled", False: "open", None: "note"}[entry.checked]
    return _picked(entry, "id", "severity", "by", "settled", "waived by") | {"state": state}


def _chapter(standing: Standing, feature: Feature) -> dict[str, Any]:
    store, version, name = standing.store, standing.version, feature.id
    task, dialogue, key = standing.task(name), Dialogue(store, version), f"#{name}"
    built = name in standing.features and name not in standing.inherited
    if name not in standing.features:
        state = "withdrawn"
    elif not built:
        state = "unchanged"
    else:
        state = "accepted" if standing.accepted(name) else "waiting" if name in standing.parked() else "open"
    approvals = (e for e in Approvals(store, version).page.entries("Approvals") if e["section"] == key and e["by"])
    return {
        "version": version,
        "released": is_released(store, version),
        "state": state,
        "approvals": [{name: entry[name] for name in ("by", "how", "on")} for entry in approvals],
        "comments": [{"text": p.comment, "by": p.by} for p in dialogue.proposals if p.key == key and p.comment],
        "questions": list(_questions(standing, feature, dialogue)),
        "history": list(_history(task)),
        "rulings": [_picked(entry, "files", "retired", "commit") for entry in task.rulings()],
        "findings": [_finding(entry) for entry in task.findings() if not entry["shown only"]],
        "checkpoints": [
            {"number": step.number, "title": step.title, "state": reached}
            | {"basis": task.tick(step.key)["basis"] * (reached == "passed")}
            | {"evidence": task.tick(step.key).text.partition(" — ")[2] * (reached in ("passed", "not-applicable"))}
            for step, reached in (standing.states(name) if built else {}).items()
        ],
        "criteria": [
            _picked(entry, "id", "repository", "against") | {"seen_to_fail": bool(entry["seen to fail"])}
            for entry in task.criteria().values()
        ],
        "spending": spending(task.calls()),
    }


def story(store: Store, typed: str) -> dict[str, Any]:
    drafts = (Draft(store, version) for version in versions(store.root))
    standings = [Standing(store, draft.spec) for draft in drafts if draft.text().strip()]
    listed = [(each, each.features | {f.id: f for f in each.spec.withdrawn}) for each in standings]
    name = find_feature(list({name: None for _, features in listed for name in features}), typed)
    appearances = [(standing, features[name]) for standing, features in listed if name in features]
    chapters = [_chapter(standing, feature) for standing, feature in appearances]
    own = {finding["id"] for chapter in chapters for finding in chapter["findings"]}
    latest = appearances[-1][1]
    return {
        "id": name,
        "title": latest.title,
        "depends": [] if name == SWEEP else list(latest.depends),
        "versions": chapters,
        "waivers": waiver_facts(waiver for waiver in waivers(store).values() if waiver.id in own),
        "spending": spending([call for standing, _ in appearances for call in standing.task(name).calls()]),
    }
