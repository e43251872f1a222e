"""Send-backs: clearing a checkpoint and all that rests on it. Code and evidence of failing tests are kept."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from hora.base.text import one_line, trimmed
from hora.flow.inheriting import take_over
from hora.flow.replies import withdraw
from hora.flow.standing import SWEEP, Standing, Step
from hora.flow.variants import SERVER_ONLY
from hora.records.task import Line

if TYPE_CHECKING:
    from hora.flow.run import Run


def lay_out(standing: Standing, feature: str) -> None:
    own, task = standing.features[feature], standing.task(feature)
    lines = [
        Line(s.key, f"{s.checkpoint.side.title()} gate" + (f": {s.repository}" if "@" in s.key else ""), s.title)
        for s in standing.steps(feature)
    ]
    task.lay_out(own.title, own.digests["all"], own.targets, lines)
    task.forget_criteria(item.id for item in (*own.criteria, *own.use_cases))
    if feature in standing.inherited:
        standing.inherited.discard(feature)
        take_over(standing, feature)


def steps_at(standing: Standing, feature: str, number: int, repository: str = "") -> list[Step]:
    """The steps that can take up a fault laid at this checkpoint: it, or the nearest one with a repository."""
    able = [step for step in standing.steps(feature) if step.number == 18 or (step.repository and step.number >= 3)]
    able = [step for step in able if step.repository not in standing.plain or step.number not in SERVER_ONLY]
    nearest = min(able, key=lambda step: (step.number == 18 != number, abs(step.number - number), -step.number))
    same = [step for step in able if step.number == nearest.number]
    return [step for step in same if step.repository == repository] or same


def send_back(run: "Run", targets: Sequence[Step], reason: str, *, source: str, quiet: bool = False) -> list[Step]:
    from hora.flow.run import Event  # It brings in the whole engine, which a person's commands do not need.

    def tell(cleared: list[Step], text: str) -> None:
        run.tell(Event("sent back", text, cleared[0].feature))

    return reopen(run.standing, targets, reason, tell, source=source, quiet=quiet)


def reopen(
    standing: Standing,
    targets: Sequence[Step],
    reason: str,
    tell: Callable[[list[Step], str], None],
    *,
    source: str,
    quiet: bool = False,
) -> list[Step]:
    """Clears the targets, which are of one feature, and returns every step that was cleared. It needs no run."""
    feature = targets[0].feature
    if feature in standing.inherited:
        lay_out(standing, feature)
    task = standing.task(feature)
    cleared = list(dict.fromkeys(step for target in targets for step in standing.cleared_by(target)))
    told = {number for target in targets for number in target.checkpoint.tells}
    for step in cleared:
        tick = task.tick(step.key)
        hears = not quiet and (step in targets or (step.number in told and bool(tick["basis"])))
        if source == "spec" and tick["n/a"] and standing.exemption(step):
            hears = False  # It had no work to bring in line, and still has none.
        back = trimmed("\n".join(filter(None, [tick["back"], reason if hears else ""])), 3000)
        begun = standing.digest(step) if tick["basis"] or tick["begun"] else ""
        tick.set(step.title, {"back": back, "begun": begun}, False)
        withdraw(standing.store, f"{feature}.{step.slug}-")
    where = ", ".join(target.title for target in targets)
    text = f"Back to {where}: {one_line(reason, 400)}"
    task.log(text, "sent back", step=source, clears=", ".join(step.key for step in cleared))
    task.save()
    tell(cleared, text)
    if feature != SWEEP and any(standing.task(SWEEP).tick("18")[key] for key in ("spec", "done")):
        cleared += reopen(
            standing, standing.steps(SWEEP)[-1:], f"#{feature} reopened.", tell, source="spec", quiet=True
        )
    return cleared
