"""Passing one checkpoint: each of its stages is attempted until its gates pass, or a cap is reached."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from hora.agents.reports import Breaks
from hora.base.files import read_text, write_text
from hora.base.text import one_line
from hora.flow.checkpoints import CONTRACT, SWEEP_AUDIT, Stage
from hora.flow.intake import take_in
from hora.flow.judges import JUDGES, Hearing
from hora.flow.lane import Lane
from hora.flow.measuring import measure
from hora.flow.needs import ask, meet, note_debts
from hora.flow.orders import commission
from hora.flow.run import Event, Parked, Rejected, SendBack
from hora.flow.standing import SWEEP, Step
from hora.flow.waiving import show_waivers
from hora.records.page import Entry
from hora.records.task import Outcome, pack_commits


class _Asked(Exception):
    """A need was met, and the stage goes on with a new order."""


def stages_of(step: Step) -> tuple[Stage, ...]:
    return (SWEEP_AUDIT,) if step.feature == SWEEP and step.number == 18 else step.checkpoint.stages


def _wanted(lane: Lane, step: Step, stage: Stage) -> bool:
    proves = lane.run.standing.subject(step).proves
    match stage.only_if:
        case "criteria":
            return bool(proves)
        case "unproven":
            return bool(lane.unproven(step.repository))
        case "redraft":
            drafts = lane.task.history(stage=stage.name, outcome="passed")
            stale = not drafts or drafts[-1]["spec"] not in ("", lane.feature.digests["api"])
            return bool(lane.feature.operations and (stale or lane.task.tick(step.key)["back"]))
        case "use cases":
            return bool(lane.feature.use_cases)
    return True


def _units(lane: Lane, step: Step, stage: Stage) -> list[Sequence[str]]:
    """A feature that has landed before is changed by one worker, since units would meet in its existing files."""
    if lane.run.contracts.landed(lane.feature.id):
        return [()]
    settings = lane.run.settings
    items, size = {
        "": ([], 1),
        "operations": ([operation.name for operation in lane.feature.operations], settings.unit_operations),
        "screens": (lane.run.standing.subject(step).screens, settings.unit_screens),
    }[stage.units]
    return [items[start : start + size] for start in range(0, len(items), size)] if len(items) > size else [()]


def _detail(lane: Lane, step: Step, stage: Stage) -> Path:
    """The whole of the last failure. The record keeps only its first line or two."""
    return lane.run.store.cache / "failures" / f"{step.feature}.{step.slug}-{stage.name}.txt"


async def _attempt(lane: Lane, step: Step, stage: Stage, number: int, failure: str) -> str:
    """One round of orders, then the judge and the gates. A repair is always one unit."""
    shape, judge = JUDGES[stage.judge]
    writes, back = stage.role in ("implementer", "test-writer"), lane.task.tick(step.key)["back"]
    units = _units(lane, step, stage) if number == 1 and not failure else [()]
    names = [f"{stage.name}{f'-unit{n}' if unit else ''}-{number}" for n, unit in enumerate(units, 1)]
    orders = (
        commission(lane, step, stage, name, shape, unit=unit, failure=failure, sent_back=back)
        for name, unit in zip(names, units, strict=True)
    )
    outcomes = await asyncio.gather(*orders, return_exceptions=True)
    for outcome in outcomes:
        if isinstance(outcome, BaseException) and not isinstance(outcome, Rejected):
            raise outcome  # The other units' replies are kept, so only this one will be repeated.
    problems = [str(outcome) for outcome in outcomes if isinstance(outcome, Rejected)]
    works = {name: work for name, work in zip(names, outcomes, strict=True) if not isinstance(work, BaseException)}
    taken: set[str] = set()
    for name, work in works.items():
        problems += await take_in(lane, step, stage, name, work, taken)
        note_debts(lane, step, work.report.debts)
        for assumption in work.report.assumptions:
            lane.task.assume(assumption.about, assumption.chosen, step.key)
    needs = {name: work.report.need for name, work in works.items() if work.report.need}
    if met := [await meet(lane, step, name, need, writes=writes) for name, need in needs.items()]:
        raise _Asked("\n".join([*met, *problems]))
    if problems:
        raise Rejected("\n".join(problems))
    reports = [work.report for work in works.values()]
    judged = judge(Hearing(lane, step, stage, reports))
    breaks = [change.model_dump() for report in reports if isinstance(report, Breaks) for change in report.breaks]
    return "; ".join(filter(None, [judged, await measure(lane, step, stage, breaks)]))


def _require_allowance(lane: Lane, step: Step, stage: Stage, failure: str) -> None:
    tries = [e for e in lane.task.since_allowed() if (e["step"], e["stage"]) == (step.key, stage.name) and e["attempt"]]
    last_pass = max((n for n, entry in enumerate(tries) if entry["outcome"] == "passed"), default=-1)
    if (failed := sum(e["outcome"] != "stopped" for e in tries[last_pass + 1 :])) >= lane.run.settings.attempts:
        title = f"{step.title} has failed {failed} times. How should it go on?"
        ask(lane, "stuck", title, f"The last failure:\n\n{failure}", ["Try again"])


async def run_stage(lane: Lane, step: Step, stage: Stage, on_pass: Callable[[], None] = lambda: None) -> None:
    """What `on_pass` notes in the task is saved in one write with the pass, so that no kill can part them."""
    task, detail = lane.task, _detail(lane, step, stage)

    def log(outcome: Outcome, text: str, attempt: int = 0) -> None:
        commits = lane.commits_for(step) if lane.landed else {}
        fields = {"step": step.key, "stage": stage.name, "role": stage.role, "commits": pack_commits(commits)}
        fields |= {"attempt": str(attempt or ""), "seconds": str(round(time.monotonic() - started))}
        if outcome == "passed" and step.number == 18:
            fields["diff"] = lane.diff_digest()
        if outcome == "passed" and stage is CONTRACT:
            fields["spec"] = lane.feature.digests["api"]
        if outcome in ("failed", "asked"):
            write_text(detail, text)
        task.log(one_line(text, 400), outcome, **fields)
        if outcome == "passed":
            on_pass()
        task.save()
        if outcome == "failed":
            lane.run.tell(Event("failed", one_line(text, 300), step.feature, step.title))

    def history() -> list[Entry]:
        return task.history(step=step.key, stage=stage.name)

    started, before, failure = time.monotonic(), history(), ""
    passed = [entry for entry in before if entry["outcome"] == "passed"]
    done_before = stage.lazy or passed or (step.feature == SWEEP and stage.role == "implementer")
    done_before = done_before or stage.lazy_if(lane.feature) or bool(stage.gates and step.key in task.claims)
    measurable = step.number and stage.role != "reviewer" and stage.only_if not in ("unproven", "redraft")
    if before and before[-1]["outcome"] in ("failed", "asked"):
        failure = read_text(detail) if detail.exists() else before[-1].text
    elif done_before and measurable and not task.tick(step.key)["back"]:
        try:
            evidence = await measure(lane, step, stage)
            return log("passed", evidence or (passed[-1].text if passed else ""))
        except Rejected as rejection:
            log("failed", failure := str(rejection))
    while True:
        _require_allowance(lane, step, stage, failure)
        started, number = time.monotonic(), 1 + sum(bool(entry["attempt"]) for entry in history())
        try:
            return log("passed", await _attempt(lane, step, stage, number, failure), number)
        except Rejected as rejection:
            log("failed", failure := str(rejection), number)
        except _Asked as asked:
            log("asked", failure := str(asked), number)
        except Parked as question:
            log("asked", f"A person was asked: {question}", number)
            raise
        except SendBack as back:
            log("stopped", str(back), number)
            raise


def evidence_of(lane: Lane, step: Step) -> tuple[str, dict[str, str]]:
    """The step's line in the task file, from the stages that passed since it was last opened."""
    task, run = lane.task, lane.run
    stages = [stage for stage in stages_of(step) if stage.name in task.tick(step.key)["done"].split(", ")]
    texts = [task.history(step=step.key, stage=stage.name, outcome="passed")[-1].text for stage in stages]
    basis = {"judged" if stage.role == "reviewer" else "measured" for stage in stages if stage.role != "planner"} or {
        "measured"
    }
    history, calls = (
        task.history(step=step.key),
        [call for call in task.calls() if call.text.startswith(f"{step.slug}-")],
    )
    used = [stage for stage in stages if any(entry["stage"] == stage.name and entry["attempt"] for entry in history)]
    fields = {
        "basis": " and ".join(sorted(basis, reverse=True)),
        "spec": run.standing.digest(step),
        "commits": pack_commits(lane.commits_for(step)),
        "skills": ", ".join(dict.fromkeys(name for stage in used for name, _ in run.skills.get(stage.name, []))),
        "attempts": str(sum(bool(entry["attempt"]) for entry in history)),
        "seconds": str(sum(int(entry["seconds"] or 0) for entry in history)),
        "tokens": str(sum(int(call["tokens"]) for call in calls))
        if all(call["tokens"] for call in calls)
        else "unknown",
    }
    if step.number == 8:
        fields["code"] = lane.code_digest(step.repository)
    parts = dict.fromkeys(part for text in texts for part in text.split("; ") if part)
    return "; ".join(parts) or "no use case is declared", fields


async def run_stages(lane: Lane, step: Step) -> None:
    tick = lane.task.tick(step.key)
    tick.update(False, begun=lane.run.standing.digest(step))
    show_waivers(lane.task)
    for stage in stages_of(step):
        done = list(filter(None, tick["done"].split(", ")))
        if stage.name not in done and _wanted(lane, step, stage):
            await run_stage(lane, step, stage, partial(tick.update, False, done=", ".join([*done, stage.name])))
    require_audited(lane, step)


def require_audited(lane: Lane, step: Step) -> None:
    """At 17, whether or not it applies: a frontend in the same git repository may have changed the backend."""
    if step.number != 17 or not step.repository or not lane.head(step.repository):
        return
    audited = "none" if lane.task.tick("8")["n/a"] else lane.task.tick("8")["code"]
    if audited and lane.code_digest(step.repository) not in (audited, "none"):  # What was audited may have landed.
        raise SendBack(8, "The backend's code has changed since its audit.", quiet=True)
