"""Admitting a hotfix: a planner finds where the bug is, and whether so small a route can mend it."""

from typing import Literal

from pydantic import Field

from hora.agents.reports import Report
from hora.base.files import write_text
from hora.flow.desk import Brief
from hora.flow.hotfix.limits import Refused
from hora.flow.hotfix.released import HotfixLane
from hora.flow.needs import ask
from hora.flow.prompting import render
from hora.flow.run import Rejected
from hora.flow.standing import SWEEP
from hora.records.task import pack_commits
from hora.repos.bench import Bench

Beyond = Literal[
    "a contract change", "a dependency change", "a new operation", "a new screen", "a destructive migration"
]


class Admission(Report):
    features: list[str] = Field([], description="The ids of the features whose behaviour is wrong.")
    repositories: list[str] = Field([], description="The repositories whose code must change.")
    authorisation: bool = Field(False, description="Whether the bug or its fix bears on who may do or see what.")
    beyond: list[Beyond] = Field([], description="What the fix cannot do without. Usually nothing.")


async def admit(lane: HotfixLane) -> str:
    run, hotfix, heads = lane.run, lane.hotfix, lane.heads()
    known = [feature.id for feature in run.spec.features]
    answers = [q for q in run.standing.questions.all() if q.feature == hotfix.feature and q.answer]

    def brief(attempt: int, failure: str) -> Brief[Admission]:
        def write(bench: Bench) -> tuple[str, str]:
            write_text(bench.path / "spec.md", run.spec.text)
            values = {"spec": run.spec, "sentence": hotfix.about.text, "bench": bench.path, "answers": answers}
            return render("admit-role"), render("admit", **values, repositories=list(heads), failure=failure)

        title, basis = f"#{hotfix.feature} 1. Admit", f"{hotfix.about.text} {len(answers)}"
        return Brief(f"01-admit-{attempt}", "planner", title, Admission, write, basis, heads)

    def check(report: Admission) -> None:
        if report.beyond or report.need:
            return
        if not {each.removeprefix("#") for each in report.features} <= set(known):
            raise Rejected(f"`features` may list only these: {', '.join(known)}.")
        if not report.repositories or not set(report.repositories) <= set(heads):
            raise Rejected(f"`repositories` must list one or more of: {', '.join(heads)}.")

    report = await lane.desk.consult(hotfix, brief, check)
    if report.beyond:
        raise Refused(f"It needs {' and '.join(report.beyond)}, as a planner judged: {report.summary}")
    if report.need:
        ask(lane, "requirement", report.need.title, report.need.detail, report.need.options)
    hotfix.note("features", [each.removeprefix("#") for each in report.features] or [SWEEP])
    hotfix.note("repositories", sorted(report.repositories, key=lambda name: name != run.standing.backend))
    hotfix.about.update(None, authorisation="yes" * report.authorisation, **{"from": pack_commits(heads)})
    return report.summary
