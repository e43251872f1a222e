"""Who may write what, and which files are frozen."""

import re
from dataclasses import dataclass

from hora.agents.order import Role
from hora.flow.lane import Lane
from hora.records.task import unpack_commits

_VERSION = re.compile(r"""\s*"?version"?\s*[:=]\s*["']([\w.+-]+)["'],?\s*""")


@dataclass(frozen=True)
class Sorted:
    forbidden: dict[str, str]  # Each path, with why.
    needs_ruling: list[str]


def frozen_files(lane: Lane, name: str) -> set[str]:
    """Accepted tests, and the test writers' files from the moment that their stage passed."""
    repo, origin = lane.run.repos[name], lane.run.origins[name]
    frozen = {path for path in repo.files(lane.base(name)) if origin.holds(path, "tests")}
    passes = (unpack_commits(entry["commits"]) for entry in lane.task.history(role="test-writer", outcome="passed"))
    if commit := next((commits[name] for commits in reversed(list(passes)) if name in commits), None):
        # If the commit is gone, as after a rebase, everything that is there now counts.
        files = repo.files(repo.resolve(f"{commit}^{{commit}}") or lane.head(name))
        frozen |= {path for path in files if origin.holds(path, "acceptance")}
    return frozen


def tampered(lane: Lane, name: str, tree: str) -> list[str]:
    """Regenerating may run a worker's code. It may format the lane's own tests, but no other guarded file."""
    origin, changes = lane.run.origins[name], lane.run.repos[name].changes(lane.head(name), tree)
    guarded = {path for path in changes if origin.holds(path, "tests", "runner", "dependencies")}
    guarded -= {path for path in guarded if origin.holds(path, "generated")}
    return sorted(guarded - set(lane.changed(name, lane.base(name)))) if guarded else []


def _other_owner(lane: Lane, name: str, path: str) -> str:
    """Where one git repository holds several parts, each guards its files against the others' workers."""
    owners = [
        each for each in lane.run.twins(name) if lane.run.origins[each].holds(path, "tests", "runner", "dependencies")
    ]
    return "" if name in owners else next(iter(owners), "")


def _only_renumbers(diff: str, version: str) -> bool:
    """A manifest also holds the product's own version, which may be brought up to the spec's."""
    lines = [line for line in diff.partition("\n@@")[2].splitlines() if line.startswith(("+", "-"))]
    numbers = [_VERSION.fullmatch(line[1:]) for line in lines]
    added = [number and number[1] for line, number in zip(lines, numbers, strict=True) if line[0] == "+"]
    return all(numbers) and set(added) == {version} and len(added) * 2 == len(lines)


def sort_changes(lane: Lane, name: str, role: Role, base: str, commit: str) -> Sorted:
    repo, origin = lane.run.repos[name], lane.run.origins[name]
    changes, frozen = repo.changes(base, commit), frozen_files(lane, name)
    before, after = repo.files(base), repo.files(commit)
    added = (path for path, status in changes.items() if status == "A" and role == "test-writer")
    arrived = {after[path] for path in added if origin.holds(path, "acceptance")}
    forbidden, needs_ruling, mends = {}, [], lane.may_mend_tests(name)
    for path, status in changes.items():
        locked = path in frozen or origin.holds(path, "runner")
        if origin.holds(path, "dependencies"):
            if _only_renumbers(repo.diff(base, commit, [path], "-U0"), lane.run.spec.version):
                continue
            forbidden[path] = "only the engine changes dependencies; report a `dependency` need"
        elif owner := _other_owner(lane, name, path):
            forbidden[path] = f"it is among the tests, runner files or dependencies of {owner}"
        elif origin.holds(path, "installed"):
            forbidden[path] = "it is in a folder that only `install` fills"
        elif after.get(path, "").startswith("160000"):
            forbidden[path] = "it is a git repository of its own"
        elif role == "implementer" and (origin.holds(path, "acceptance", "runner") or (locked and not mends)):
            forbidden[path] = (
                "it is frozen, or a test writer's; if it contradicts the spec, report a `test-change` need"
            )
        elif role == "test-writer" and not origin.holds(path, "tests", "runner"):
            forbidden[path] = "a test writer does not change the product; report an `earlier-work` need"
        elif locked and not (status == "D" and before[path] in arrived and not origin.holds(path, "runner")):
            needs_ruling.append(path)
    return Sorted(forbidden, needs_ruling)
