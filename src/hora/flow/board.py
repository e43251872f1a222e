"""A glance at a run in progress, for whoever shows it live."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from hora.flow.desk import Desk
from hora.flow.run import Run
from hora.flow.standing import Step
from hora.flow.status import checkpoint_states, spending
from hora.records.task import State

SECONDS = 0.5  # Between glances.


@dataclass(frozen=True)
class Busy:
    """A feature with checkpoints in progress."""

    feature: str
    states: dict[int, State]
    running: list[Step]


@dataclass(frozen=True)
class Board:
    title: str
    features: int
    accepted: int
    busy: list[Busy]  # Those in a lane first.
    questions: list[str]
    spending: dict[str, Any]
    budget: float


Viewer = Callable[[Board | None], None]  # Gets nothing when the building stops, and a prompt may follow.


def _board(run: Run, desk: Desk) -> Board:
    standing, running = run.standing, dict[str, list[Step]]()
    for step in sorted(run.running.values(), key=lambda step: step.number):
        running.setdefault(step.feature, []).append(step)
    names = (name for name in standing.features if name in running)
    busy = [Busy(name, checkpoint_states(standing.states(name)), running[name]) for name in names]
    return Board(
        f"{run.spec.project} {run.spec.version}".strip(),
        len(run.spec.features),
        sum(standing.accepted(feature.id) for feature in run.spec.features),
        sorted(busy, key=lambda each: each.running[-1].number <= 2),
        [question.id for question in standing.questions.open()],
        spending(desk.calls),
        run.settings.budget,
    )


@contextmanager
def viewing(run: Run, desk: Desk, viewer: Viewer | None) -> Iterator[None]:
    """It runs on the event loop, between the engine's own steps, so it never reads a record that is half changed."""
    if viewer is None:
        yield
        return

    async def glance() -> None:
        seen, board = None, None
        while True:
            now = (set(run.running), len(desk.calls), len(run.standing.questions.page.parts))
            if now != seen:  # Only then are all the features looked at.
                seen, board = now, _board(run, desk)
            viewer(board)
            await asyncio.sleep(SECONDS)

    glancing = asyncio.create_task(glance())
    try:
        yield
    finally:
        glancing.cancel()
        viewer(None)
