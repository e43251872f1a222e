"""A small product's interview, with a scripted model and a scripted person. Run as a module, it is `hora`."""

import os
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from unittest import mock

from hora.agents.order import Order, Reply
from hora.flow import conductor
from hora.flow.interview.marks import unmarked
from hora.flow.person import Absent, Shown, Verdict
from hora.records.dialogue import Asked, Dialogue
from hora.records.store import Store

SPEC = "specs/1.0.0/spec.md"
DOCUMENT = "## Document\n<!-- section: document -->\n<!-- project: shelf -->\n\nA lending shelf."
ACTORS = "## Actors\n<!-- section: actors -->\n\nA clerk."
SCOPE = "## Scope\n<!-- section: scope -->\n\n⟦No fines.⟧"
LOAD = "## Load\n<!-- section: non-functional -->\n\nTen loans a day."
REPOSITORIES = (
    "## Repositories\n<!-- section: repositories -->\n\n| Repository | Origin | Role |\n|---|---|---|\n"
    "| `shelf-backend` | fastapi | The API |"
)
LEND = (
    "## Lend a book\n<!-- id: lend -->\n\nA loan lasts ⟦14 days⟧.\n\n"
    "### Use cases\n<!-- usecases -->\n\n- a clerk lends a book\n\n"
    "### Criteria\n<!-- acceptance -->\n\n- lending a book that is out is refused\n- a loan shows its due date"
)
LEND_API = unmarked(LEND).replace(
    "### Use cases",
    "### Operations\n<!-- operations -->\n\n| method | path | request | response | caller |\n|---|---|---|---|---|\n"
    "| POST | `/api/loans` | `bookId` | 201 | a clerk |\n\n### Use cases",
)
WHOLE = unmarked("\n\n".join([DOCUMENT, REPOSITORIES, ACTORS, SCOPE, LOAD, LEND_API])) + "\n"


def question(text: str, *options: str) -> dict[str, Any]:
    return {"question": text, "context": "The notes leave it open.", "options": list(options)}


TURNS: dict[str, Any] = {
    "0-material-1-*": {"questions": [question("One week or two?", "Two weeks", "One week")]},
    "1-use-cases-1-*": {"questions": [question("Who may lend?", "A clerk", "Anyone")]},
    "1-use-cases-2-*": {"sections": [DOCUMENT, ACTORS, LEND]},
    "2-horizon-1-*": {"sections": [SCOPE]},
    "3-non-functional-1-*": {"sections": [LOAD]},
    "4-data-1-*": {"sections": [REPOSITORIES, LEND_API]},
}


class Model:
    """A turn is found by a glob of its order's key, after the version. Later ones win, and the rest are empty."""

    name, live = "scripted", True

    def __init__(self, turns: dict[str, Any]) -> None:
        self.turns, self.orders = turns, dict[str, Order]()

    async def run(self, order: Order) -> Reply:
        if "skills-specifying" in order.key:
            works = [line.split("`")[1] for line in order.task.split("## Skills")[0].splitlines() if line[:3] == "- `"]
            return Reply({"summary": "-", "choices": [{"work": w, "skills": ["support-spec-writing"]} for w in works]})
        self.orders[key := order.key.split("-", 2)[2]] = order
        with Path(os.environ.get("ORDERS", os.devnull)).open("a") as log:
            print(key, file=log)
        turn = next((turn for glob, turn in reversed(self.turns.items()) if fnmatchcase(key, glob)), {})
        return Reply({"summary": "So far, so good.", **(turn(order) if callable(turn) else turn)})


class Owner(Absent):
    """Takes each suggestion and approves each section, except where `verdicts` has something for its key."""

    name, how = "The owner", "typed"

    def __init__(self, verdicts: dict[str, list[Verdict | Callable[[], Verdict]]] | None = None) -> None:
        self.verdicts, self.seen, self.asked = verdicts or {}, list[Shown](), list[str]()

    def reply(self, asked: Asked) -> str:
        self.asked.append(asked.text)
        return asked.options[0] if asked.options else "A lending shelf"

    def judge(self, shown: Shown) -> Verdict:
        self.seen.append(shown)
        verdict = (self.verdicts.get(shown.section.key) or [Verdict("approve")]).pop(0)
        return verdict() if callable(verdict) else verdict


def specify(root: Path, person: Any, turns: dict[str, Any] = TURNS, **options: Any) -> Model:
    model = Model(turns)
    with mock.patch.object(conductor, "EditorAgent", lambda _: model):
        conductor.conduct(root, conductor.Options(agent="editor", **options), ["spec"], person, lambda _: None)
    return model


def dialogue(root: Path) -> Dialogue:
    return Dialogue(Store(root), "1.0.0")


def write(root: Path, name: str, text: str) -> None:
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


if __name__ == "__main__":
    from hora.cli.main import main

    conductor.EditorAgent = lambda _: Model(TURNS)
    main()
