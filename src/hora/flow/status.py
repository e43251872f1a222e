"""The facts behind `hora status`."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from hora.flow.checkpoints import CHECKPOINTS
from hora.flow.hotfix.owed import hotfix_facts
from hora.flow.standing import PROJECT, SWEEP, Standing, Step, is_released
from hora.records.page import Entry
from hora.records.questions import Questions
from hora.records.task import State
from hora.records.waivers import Waiver, waivers

_WORST_FIRST: tuple[State, ...] = ("blocked", "open", "claimed", "passed", "not-applicable")


def spending(calls: list[Entry]) -> dict[str, Any]:
    """A total that any call left unknown is unknown."""

    def total(name: str) -> float | None:
        values = [call.fields.get(name, "") for call in calls]
        return round(sum(map(float, values)), 4) if all(values) else None

    return {"calls": len(calls)} | {name: total(name) for name in ("seconds", "tokens", "dollars", "bytes")}


def checkpoint_states(states: dict[Step, State]) -> dict[int, State]:
    """With several frontends, a checkpoint is as far as the one that is furthest behind."""
    worst: dict[int, State] = {}
    for step, state in states.items():
        worst[step.number] = min(state, worst.get(step.number, state), key=_WORST_FIRST.index)
    return worst


def _feature(standing: Standing, feature: str, parked: set[str]) -> dict[str, Any]:
    states, task = standing.states(feature), standing.task(feature)
    if feature in parked:
        states |= {step: "blocked" for step in standing.next_steps(feature) if states[step] == "open"}
    return {
        "id": feature,
        "title": standing.features[feature].title,
        "depends": list(standing.features[feature].depends),
        "accepted": all(state in ("passed", "not-applicable") for state in states.values()),
        "claimed": "claimed" in states.values() and not {"open", "blocked"} & set(states.values()),
        "rests_on_inventoried": standing.unverified(feature),
        "checkpoints": [
            {"number": number, "title": CHECKPOINTS[number - 1].title, "state": state}
            for number, state in checkpoint_states(states).items()
        ],
        "findings": [{"id": finding["id"], "text": finding.text} for finding in task.open_findings()],
        "assumptions": [entry.text for entry in task.assumptions()],
        "send_backs": len(task.history(outcome="sent back")),
        "spending": spending(task.calls()),
    }


def open_questions(questions: Questions) -> list[dict[str, Any]]:
    names = ("id", "feature", "category", "title", "detail", "options")
    return [{name: getattr(question, name) for name in names} for question in questions.open()]


def waiver_facts(listed: Iterable[Waiver]) -> list[dict[str, Any]]:
    return [asdict(waiver) | {"expired": waiver.expired} for waiver in listed]


def status(standing: Standing) -> dict[str, Any]:
    parked, handbook = standing.parked(), standing.store.root / "docs/stack"
    features = [_feature(standing, feature.id, parked) for feature in standing.spec.features]
    sweep = _feature(standing, SWEEP, parked)
    sweep["accepted"] = sweep["accepted"] and all(feature["accepted"] for feature in features)
    return {
        "project": standing.spec.project,
        "version": standing.version,
        "problems": [str(problem) for problem in standing.spec.problems],
        "prose_handbook": (handbook / "README.md").exists() and not (handbook / "stack.toml").exists(),
        "features": features,
        "inventoried": [{"id": f.id, "title": f.title, "accepted": False} for f in standing.listed.values()],
        "sweep": sweep,
        "released": is_released(standing.store, standing.version),
        "hotfixes": hotfix_facts(standing.store),
        "served": bool(standing.backend or standing.frontends),
        "waivers": waiver_facts(waivers(standing.store).values()),
        "questions": open_questions(standing.questions),
        "spending": spending([call for name in (*standing.features, PROJECT) for call in standing.task(name).calls()]),
    }
