"""What follows when a worker cannot finish: a question, a dependency, a disputed test or a send-back."""

import re
from collections.abc import Sequence
from typing import NoReturn

from hora.agents.reports import Debt, Need, Report
from hora.flow.checkpoints import AMEND, SIDES
from hora.flow.intake import take_in
from hora.flow.lane import Lane
from hora.flow.orders import commission
from hora.flow.run import Event, Parked, Rejected, SendBack
from hora.flow.standing import SWEEP, Step
from hora.gates.lab import PackageRefused
from hora.records.questions import KEEPS_SPEC, Category

_PACKAGE = re.compile(r"@?\w[\w.-]*(/\w[\w.-]*)?(\[[\w,-]+\])?((@|[=~><]=)[\w.^~*-]+)?", re.ASCII)


def post_question(lane: Lane, category: Category, title: str, detail: str, options: Sequence[str] = ()) -> None:
    feature, questions = lane.feature, lane.run.standing.questions
    asked = questions.ask(
        title, detail, feature=feature.id, category=category, options=options, spec_digest=feature.digests["all"]
    )
    lane.run.tell(Event("asked", f"{asked.id}. {asked.title}", feature.id))


def ask(lane: Lane, category: Category, title: str, detail: str, options: Sequence[str] = ()) -> NoReturn:
    post_question(lane, category, title, detail, options)
    raise Parked(title)


def _ask_for(lane: Lane, need: Need) -> NoReturn:
    options = [option + KEEPS_SPEC * (option in need.keep_spec) for option in need.options]
    ask(lane, "requirement" if need.kind == "decision" else "environment", need.title, need.detail, options)


def note_debts(lane: Lane, step: Step, debts: Sequence[Debt]) -> None:
    """A debt falls due at the named feature's acceptance, or at the sweep if that feature cannot take it."""
    standing = lane.run.standing
    for debt in debts:
        name = debt.feature.removeprefix("#")
        task = standing.task(name if name in standing.features and not standing.accepted(name) else SWEEP)
        text, side = f"Debt from #{lane.feature.id}: {debt.what}", debt.side or step.checkpoint.side
        task.add_finding(text, True, due="18", debt=lane.feature.id, side=side if side in SIDES else "")
        task.save()


async def _add_dependencies(lane: Lane, step: Step, packages: Sequence[str]) -> str:
    run, name = lane.run, step.repository
    if not packages or not all(_PACKAGE.fullmatch(package) for package in packages):
        raise Rejected(f"A dependency need lists names from the package registry in `packages`, not {list(packages)}.")
    repo, head = run.repos[name], lane.head(name)
    try:
        tree = await run.lab.add_packages(name, head, packages)
    except PackageRefused as refused:
        raise Rejected(str(refused)) from None
    others = [path for path in repo.changes(head, tree) if not run.origins[name].holds(path, "dependencies")]
    lane.advance(name, repo.commit(repo.take(tree, head, others), [head], lane.message(f"Add {', '.join(packages)}")))
    return f"The engine has added {', '.join(packages)}, as was asked. Go on with the work."


async def _amend_test(lane: Lane, step: Step, name: str, need: Need) -> str:
    work = await commission(lane, step, AMEND, f"{name}-amend", Report, dispute=f"{need.title}\n\n{need.detail}")
    undone = await take_in(lane, step, AMEND, f"{name}-amend", work, set())
    if work.report.need and work.report.need.kind == "decision":
        _ask_for(lane, work.report.need)
    verdict = "stands" if undone or not work.commits else "was changed"
    return "\n".join([f"The disputed test {verdict}. The test writer says: {work.report.summary}", *undone])


async def meet(lane: Lane, step: Step, name: str, need: Need, *, writes: bool) -> str:
    """Returns what the next worker should know, if the stage can go on."""
    said = f"{need.title}\n{need.detail}"
    if need.kind in ("decision", "environment"):
        _ask_for(lane, need)
    if need.kind == "contract-change" and lane.feature.operations and step.number >= 3:
        raise SendBack(3, f"Checkpoint {step.number} needs a change to the contract: {said}")
    if need.kind == "earlier-work" and need.checkpoint and 3 <= need.checkpoint < step.number:
        raise SendBack(need.checkpoint, f"Checkpoint {step.number} found a fault: {said}", repository=step.repository)
    if need.kind == "dependency" and writes:
        return await _add_dependencies(lane, step, need.packages)
    if need.kind == "test-change" and writes:
        return await _amend_test(lane, step, name, need)
    raise Rejected(
        f"A `{need.kind}` need cannot be met here: `earlier-work` names a checkpoint from 3 up to the one before this, "
        "`contract-change` is for the feature's own operations, and only those who write ask for packages or tests."
    )
