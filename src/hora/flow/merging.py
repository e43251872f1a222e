"""Bringing a lane up to date with the release branches."""

import re
from dataclasses import replace

from hora.agents.reports import Report
from hora.base.errors import NeedsPerson
from hora.flow.checkpoints import MERGE
from hora.flow.intake import seek_ruling
from hora.flow.lane import Landed, Lane
from hora.flow.needs import post_question
from hora.flow.orders import commission
from hora.flow.run import Parked, Rejected, Run
from hora.flow.standing import Step
from hora.repos.git import Merge

_MARKER = re.compile(r"^(<{7}|>{7}) ", re.MULTILINE)


def merge(run: Run, name: str, ours: str, theirs: str) -> Merge:
    """Generated files are never merged by hand: they are regenerated afterwards."""
    repo = run.repos[name]
    merged = repo.merge(ours, theirs)
    generated = [path for path in merged.conflicts if run.origins[name].holds(path, "generated")]
    return Merge(repo.take(merged.tree, theirs, generated), tuple(p for p in merged.conflicts if p not in generated))


async def _resolve(lane: Lane, step: Step, name: str, merged: Merge) -> str:
    """The tree with a worker's resolution of the conflicting files, and of nothing else."""
    repo, failure = lane.run.repos[name], ""
    marked = repo.commit(merged.tree, [lane.head(name)], "Conflicts\n")
    while (
        sum(e["stage"] == "merge" and e["outcome"] == "failed" for e in lane.task.since_allowed())
        < lane.run.settings.attempts
    ):
        order = f"merge-{name}-{len(lane.task.history(stage='merge')) + 1}"
        here = replace(step, repository=name)
        try:
            # A resolution of an earlier conflict would undo what has landed since.
            work = await commission(
                lane,
                here,
                MERGE,
                order,
                Report,
                commits={name: marked},
                basis=merged.tree,
                conflicts=merged.conflicts,
                failure=failure,
            )
            tree = repo.take(merged.tree, work.commits.get(name, marked), merged.conflicts)
            kept = (path for path in merged.conflicts if path in repo.files(tree))
            if left := [path for path in kept if _MARKER.search(repo.git("cat-file", "blob", f"{tree}:{path}"))]:
                raise Rejected(f"Conflict markers are still in {', '.join(left)}.")
            frozen = [path for path in merged.conflicts if lane.run.origins[name].holds(path, "tests", "runner")]
            if frozen and name in work.commits and (why := await seek_ruling(lane, here, order, work, frozen)):
                raise Rejected(f"The resolution of {', '.join(frozen)} was refused: {why}")
        except Rejected as rejection:
            lane.task.log(failure := str(rejection), "failed", stage="merge")
            lane.task.save()
        else:
            lane.task.log(f"Resolved {', '.join(merged.conflicts)} of {name}", "passed", stage="merge")
            lane.task.save()
            return tree
    post_question(
        lane, "stuck", f"A conflict in {name} could not be resolved. How should it go on?", failure, ["Try again"]
    )
    raise Parked(failure)


async def catch_up(lane: Lane, step: Step) -> None:
    """Opens the lane's branches, or merges the release branches into them."""
    run, landed = lane.run, Landed.now(lane.run)
    for name, tip in landed.tips.items():
        repo, head = run.repos[name], lane.head(name)
        if (
            not head
            and any(name in entry["commits"] for entry in lane.task.history())
            and not lane.task.history(stage="land")
        ):
            raise NeedsPerson(
                f"The branch {lane.branch} is gone from {repo.path}, though #{lane.feature.id} has work on it. "
                f"Restore it, or create it from {run.release} and untick checkpoint 3 to build the feature again."
            )
        if not head or repo.contains(tip, head):
            repo.move(lane.branch, tip, head)
        elif not repo.contains(head, tip):
            merged = merge(run, name, head, tip)
            tree = await _resolve(lane, step, name, merged) if merged.conflicts else merged.tree
            lane.advance(name, repo.commit(tree, [head, tip], lane.message(f"Catch up with {run.release}")))
    lane.landed = landed
