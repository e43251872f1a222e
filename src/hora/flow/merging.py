"""Bringing a lane up to date with the release branches."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from hora.agents.reports import Report
from hora.base.errors import NeedsPerson
from hora.flow.checkpoints import MERGE
from hora.flow.intake import seek_ruling
from hora.flow.lane import Landed, Lane
from hora.flow.needs import post_question
from hora.flow.orders import commission
from hora.flow.relocking import relock
from hora.flow.run import Parked, Rejected, Run
from hora.flow.standing import Step
from hora.gates.verdict import Fault
from hora.repos.git import Merge
from hora.stack.handbook import PathKind

_MARKER = re.compile(r"^(<{7}|>{7}) ", re.MULTILINE)


@dataclass(frozen=True)
class Merged(Merge):
    """Its conflicts are those that need a worker."""

    relock: bool  # Both sides have changed the dependencies.
    regenerate: bool  # Both sides have changed generated files.


def merge(run: Run, name: str, ours: str, theirs: str) -> Merged:
    """What a command writes is never merged by hand: it is written again afterwards."""
    repo, origin = run.repos[name], run.origins[name]
    merged, base = repo.merge(ours, theirs), repo.merge_base(ours, theirs)

    def both_changed(kind: PathKind) -> bool:
        return all(any(origin.holds(path, kind) for path in repo.changes(base, side)) for side in (ours, theirs))

    written = [path for path in merged.conflicts if origin.holds(path, "generated", "dependencies")]
    conflicts = tuple(path for path in merged.conflicts if path not in written)
    tree = repo.take(merged.tree, theirs, written)
    return Merged(tree, conflicts, both_changed("dependencies"), both_changed("generated"))


async def _regenerate(lane: Lane, name: str, tree: str, landed: Landed) -> str:
    """Another repository's gates may boot this one before any of its own has regenerated it."""
    run, repo = lane.run, lane.run.repos[name]
    async with run.lab.bench({name: repo.commit(tree, [lane.head(name)], "Merged\n")}) as bench:
        with suppress(Fault):  # The next gate meets the same fault, and has a worker to tell.
            fresh = await run.lab.regenerate(bench, name, landed.scope(run, lane.promise(landed)))
            paths = [path for path in repo.changes(tree, fresh) if run.origins[name].holds(path, "generated")]
            return repo.take(tree, fresh, paths)
    return tree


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
            if frozen and name in work.commits and (why := await seek_ruling(lane, here, MERGE, order, work, frozen)):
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
            tree = await relock(lane, name, tip, merged.tree) if merged.relock else merged.tree
            if merged.conflicts:
                tree = await _resolve(lane, step, name, Merge(tree, merged.conflicts))
            if merged.regenerate:
                tree = await _regenerate(lane, name, tree, landed)
            lane.advance(name, repo.commit(tree, [head, tip], lane.message(f"Catch up with {run.release}")))
    lane.landed = landed
