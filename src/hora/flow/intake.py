"""Taking a worker's commit into the lane: what it may not write is undone, and frozen files need a ruling."""

from hora.agents.reports import Report, Ruling
from hora.flow.checkpoints import RULING, Stage
from hora.flow.desk import Work
from hora.flow.lane import Lane
from hora.flow.orders import commission
from hora.flow.rights import sort_changes
from hora.flow.run import Rejected
from hora.flow.standing import Step


async def seek_ruling(lane: Lane, step: Step, stage: Stage, name: str, work: Work[Report], paths: list[str]) -> str:
    """Why the change is refused, if it is."""
    repository = step.repository
    repo, base, commit = lane.run.repos[repository], work.base[repository], work.commits[repository]
    try:
        ruled = await commission(
            lane,
            step,
            RULING,
            f"{name}-ruling",
            Ruling,
            commits={**work.base, repository: commit},
            change=repo.diff(base, commit, paths),
            author=stage.role,
            argument=work.report.summary,
        )
    except Rejected as rejection:
        return f"no ruling could be had: {rejection}"
    if not ruled.report.upheld or ruled.report.need:
        return f"it is frozen, and a reviewer ruled against the change: {ruled.report.summary}"
    if not any(ruling["commit"] == commit[:12] for ruling in lane.task.rulings()):
        files = ", ".join(f"{twin}/{path}" for twin in lane.run.twins(repository) for path in paths)
        lane.task.add_ruling(
            ruled.report.summary, files=files, retired="\n".join(ruled.report.retired), commit=commit[:12]
        )
    return ""


async def take_in(lane: Lane, step: Step, stage: Stage, name: str, work: Work[Report], taken: set[str]) -> list[str]:
    """Keeps the part of the work that is allowed, and returns what was wrong with the rest.

    `taken` gathers the paths that this attempt's units have written, so that each path has one author.
    """
    repository, repos = step.repository, lane.run.repos
    undone = {
        f"{other}/{path}": "it is in another repository"
        for other, commit in work.commits.items()
        if other != repository
        for path in repos[other].changes(work.base[other], commit)
    }
    if commit := work.commits.get(repository, ""):
        repo, base = repos[repository], work.base[repository]
        changes = sort_changes(lane, repository, stage.role, base, commit)
        refused = dict(changes.forbidden)
        if changes.needs_ruling and (why := await seek_ruling(lane, step, stage, name, work, changes.needs_ruling)):
            refused |= dict.fromkeys(changes.needs_ruling, why)
        paths = repo.changes(base, commit).keys()
        head = lane.head(repository)
        if not repo.contains(head, commit):
            refused |= dict.fromkeys(repo.merge(head, commit).conflicts, "it changed meanwhile; write your part again")
        refused |= dict.fromkeys(paths & taken, "another unit wrote it first; add your part to that version")
        taken |= paths - refused.keys()
        undone |= refused
        if refused:
            commit = repo.commit(repo.take(commit, base, refused), [base], repo.git("log", "-1", "--format=%B", commit))
        if paths - refused.keys() and not repo.contains(head, commit):
            message = lane.message(f"Join a unit of {step.title}")
            lane.advance(
                repository,
                commit if head == base else repo.commit(repo.merge(head, commit).tree, [head, commit], message),
            )
    return [f"The change to {path} was undone: {why}." for path, why in undone.items()]
