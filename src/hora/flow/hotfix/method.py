"""A hotfix, from admission to the trunk: each step is passed once, and a later run goes on from the first open one."""

from dataclasses import replace
from typing import TypeVar

from hora.agents.reports import Report
from hora.base.text import one_line, trimmed
from hora.flow.build import pass_checkpoint
from hora.flow.desk import Brief, Desk, Work
from hora.flow.hotfix import steps
from hora.flow.hotfix.admission import admit
from hora.flow.hotfix.landing import land, note_touched, record_landing
from hora.flow.hotfix.limits import Refused, require_limits, why_audit
from hora.flow.hotfix.proving import note_tests, run_suites, see_fail
from hora.flow.hotfix.released import HotfixLane, TrunkRun
from hora.flow.hotfix.steps import fixes_of, step_of
from hora.flow.merging import catch_up
from hora.flow.needs import ask
from hora.flow.run import Event, SendBack
from hora.flow.standing import Step
from hora.records.hotfixes import Hotfix
from hora.records.task import Line, Task

R = TypeVar("R", bound=Report)
_BEYOND = {"dependency": "a dependency change", "contract-change": "a contract change"}


class HotfixDesk(Desk):
    """Holds every reply to a hotfix's limits before it is taken in. The hotfix has a budget of its own."""

    def __init__(self, run: TrunkRun, version: str, hotfix: Hotfix) -> None:
        super().__init__(run.session, version, run.lab)
        self.lane = HotfixLane(run, self, hotfix)
        self._spent, self._unpriced_tokens = 0.0, 0
        for call in hotfix.calls():
            self._count(call)

    async def commission(self, task: Task, brief: Brief[R]) -> Work[R]:
        work = await super().commission(task, brief)
        if (need := work.report.need) and need.kind in _BEYOND:
            raise Refused(f"It needs {_BEYOND[need.kind]}, as a worker reported: {need.title}\n{need.detail}")
        if brief.role == "implementer" and brief.repository in work.commits:
            await require_limits(self.lane, {brief.repository: work.commits[brief.repository]})
        for debt in work.report.debts:  # No later feature can take one, so the person reads it in the record.
            task.add_finding(f"Left undone: {debt.what}", False)
        return replace(work, report=work.report.model_copy(update={"debts": []}))


def _lay_out(lane: HotfixLane, gate: str, rows: list[Step]) -> None:
    lines = [Line(s.key, f"Fix gate: {s.repository}" if "@" in s.key else gate, s.title) for s in rows]
    lane.task.lay_out(one_line(lane.feature.title, 80), lane.feature.digests["all"], lane.run.repos, lines)


def _tick(lane: HotfixLane, step: Step, text: str, fields: dict[str, str]) -> None:
    lane.task.tick(step.key).set(f"{step.title} — {text}", fields, True)
    lane.task.save()
    lane.run.store.commit(f"Pass {step.title} of #{step.feature}")
    lane.run.tell(Event("skipped" if "n/a" in fields else "passed", text, step.feature, step.title))


async def _pass(lane: HotfixLane, step: Step) -> None:
    run = lane.run
    if not lane.task.tick(step.key).checked:
        for stage, works in steps.SKILLS[
            "frontend" if step.repository in run.standing.frontends else "backend"
        ].items():
            run.skills[stage] = list(dict.fromkeys(skill for work in works for skill in run.skills.get(work, [])))
        await pass_checkpoint(lane, step)


def _go_back(lane: HotfixLane, back: SendBack) -> None:
    """Whatever fails later is the fix's to mend."""
    hotfix, fixes = lane.hotfix, fixes_of(lane.hotfix)
    target = next((step for step in fixes if step.repository == back.repository), fixes[0])
    cleared = [target, step_of(hotfix, steps.AUDIT), step_of(hotfix, steps.SUITES)]
    for step in cleared:
        hotfix.tick(step.key).set(step.title, {"back": trimmed(str(back), 3000)} if step is target else {}, False)
    text = f"Back to {target.title}: {one_line(str(back), 400)}"
    hotfix.log(text, "sent back", step="5", clears=", ".join(step.key for step in cleared))
    hotfix.save()
    lane.run.tell(Event("sent back", text, hotfix.feature))
    if (
        times := sum(entry["outcome"] == "sent back" for entry in hotfix.since_allowed())
    ) >= lane.run.settings.attempts:
        ask(lane, "stuck", f"The fix has gone back {times} times. How should it go on?", str(back), ["Try again"])


async def _prepare(lane: HotfixLane) -> None:
    """Steps 1 to 5."""
    run, hotfix = lane.run, lane.hotfix
    admission, suites = step_of(hotfix, steps.ADMIT), step_of(hotfix, steps.SUITES)
    audit = step_of(hotfix, steps.AUDIT, run.standing.backend or next(iter(run.repos)))
    await catch_up(lane, suites)
    if not hotfix.tick("1").checked:
        run.tell(Event("working", "planner: admit", hotfix.feature, admission.title))
        summary = await admit(lane)
        _lay_out(lane, "Before the fix", [admission, step_of(hotfix, steps.REPRODUCE), *fixes_of(hotfix)])
        _lay_out(lane, "After the fix", [audit, suites, step_of(hotfix, steps.LAND)])
        _tick(lane, admission, summary, {"basis": "judged"})
        lane.describe()
    await _pass(lane, step_of(hotfix, steps.REPRODUCE, hotfix.listed("repositories")[-1]))
    if not hotfix.listed("tests"):
        note_tests(lane, all_are_writers=True)
    for step in fixes_of(hotfix):
        await _pass(lane, step)
    note_touched(lane)
    await see_fail(lane)
    await require_limits(lane, lane.heads())  # A person may have committed to the branch.
    if hotfix.tick("4")["diff"] not in ("", code := lane.diff_digest()) and not _on_trunk(lane):
        hotfix.tick("4").set(audit.title, {}, False)
    if not hotfix.tick("4").checked and (why := why_audit(lane)):
        run.tell(Event("note", f"It is audited, because {why}.", hotfix.feature))
        await _pass(lane, audit)
    elif not hotfix.tick("4").checked:
        _tick(lane, audit, "not applicable: nothing shows that authorisation is touched", {"n/a": "no sign of it"})
    hotfix.tick("4").update(True, diff=code)
    run.tell(Event("working", "testing the merged commits", hotfix.feature, suites.title))
    evidence, fields = await run_suites(lane)
    lane.desk.watch()
    _tick(lane, suites, evidence, fields)


def _on_trunk(lane: HotfixLane) -> bool:
    """The git host has merged it already, together with other work."""
    return not any(lane.changed(name, lane.base(name)) for name in lane.run.repos)


async def mend(lane: HotfixLane, *, push: bool) -> None:
    """Returns once it has landed. Raises `Refused`, `Parked`, or `NeedsPerson` while the git host has yet to merge."""
    hotfix = lane.hotfix
    while not (hotfix.tick("5").checked and (commits := land(lane, push=push)) is not None):
        try:
            await _prepare(lane)
        except SendBack as back:
            _go_back(lane, back)
    lane.run.tell(Event("passed", record_landing(lane, commits), hotfix.feature, step_of(hotfix, steps.LAND).title))
