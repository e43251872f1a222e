"""Two lanes that each add a dependency. Manifests and lock files are never merged: the lane's are added again."""

from hora.flow.lane import Lane
from hora.flow.needs import ask
from hora.gates.lab import PackageRefused


def _added_packages(lane: Lane, name: str, tip: str, paths: list[str]) -> list[str]:
    """From the engine's commits, each of which adds dependencies and nothing else."""
    repo, packages = lane.run.repos[name], list[str]()
    span = ("--reverse", "--no-merges", "--full-history", f"{tip}..{lane.head(name)}")
    for message in filter(None, repo.run("log", "-z", "--format=%B", *span, "--", *paths).stdout.split("\0")):
        subject = message.partition("\n")[0]
        if not subject.startswith("Add ") or message != lane.message(subject):
            ask(
                lane,
                "stuck",
                f"The dependencies of {name} were changed by hand on {lane.branch}. Will you merge them?",
                f"Hora cannot repeat the commit {subject!r}, and {lane.run.release} has new dependencies too. "
                f"Merge {lane.run.release} into {lane.branch}, and write the lock file again.",
                ["It is merged"],
            )
        packages += subject.removeprefix("Add ").split(", ")
    return list(dict.fromkeys(packages))


async def relock(lane: Lane, name: str, tip: str, tree: str) -> str:
    """`tree`, with the dependencies of the release branch at `tip` and those that the lane has added."""
    run, repo, head = lane.run, lane.run.repos[name], lane.head(name)

    def changed(old: str, new: str) -> list[str]:
        return [path for path in repo.changes(old, new) if run.origins[name].holds(path, "dependencies")]

    packages = _added_packages(lane, name, tip, changed(repo.merge_base(head, tip), head))
    try:
        locked = await run.lab.add_packages(name, tip, packages)
    except PackageRefused as refused:
        title = f"{refused.package} cannot be added beside what {run.release} of {name} now has. How should it go on?"
        ask(lane, "environment", title, str(refused), ["Try again"])
    return repo.take(tree, locked, changed(tree, locked))
