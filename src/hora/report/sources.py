"""What the report is made from: the spec, the records and the history of the release branches. It only reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from hora.base.errors import HoraError
from hora.flow import preflight
from hora.flow.interview.draft import standing_of
from hora.flow.run import Product
from hora.flow.standing import SWEEP, WITHDRAWAL, is_released
from hora.records.hotfixes import hotfixes
from hora.records.store import Store
from hora.records.task import Task, unpack_commits
from hora.repos.git import Repo

_LOG = ("log", "-z", "--no-show-signature", "--no-renames", "--no-color", "--name-status")


def label(feature: str) -> str:
    return {SWEEP: "Sweep", WITHDRAWAL: "Withdrawal"}.get(feature) or f"#{feature}"


@dataclass(frozen=True)
class Commit:
    id: str
    subject: str
    changes: dict[str, str]  # Each path with `A`, `M`, `T` or `D`.


def commits(repo: Repo, *args: str) -> Iterator[Commit]:
    """Newest first."""
    words = iter(repo.run(*_LOG, "--format=%H %s", *args).stdout.split("\0"))
    changes: dict[str, str] = {}
    for word in (word.lstrip("\n") for word in words):
        if len(word) == 1:
            changes[next(words)] = word
        elif word:
            yield Commit(word[:12], word.partition(" ")[2], changes := {})


class Sources:
    def __init__(self, store: Store) -> None:
        self.store, self.standing = store, standing_of(store)
        self.spec, self.version = self.standing.spec, self.standing.version
        try:
            origins, self.unusable = preflight.origins_of(self.standing), ""
        except HoraError as error:
            origins, self.unusable = {}, str(error).replace(f"{store.root}/", "")
        self.product = Product(self.standing, origins, store.cache / "gates", 0)
        self.released = is_released(store, self.version)
        self.tips = {name: self.product.found_tip(name) for name in self.product.repos}
        self.hotfixes = hotfixes(store)

    @cached_property
    def tasks(self) -> list[tuple[str, Task]]:
        """Of every version so far, each with its version, oldest first."""
        return [
            (version, self.standing.task(p.stem) if version == self.version else Task(self.store, version, p.stem))
            for version in self.standing.versions
            for p in sorted(self.store.path(f"tasks/{version}").glob("*.md"))
            if p.stem != "_plan"
        ]

    @cached_property
    def _latest(self) -> dict[str, tuple[str, Task]]:
        return {task.feature: (version, task) for version, task in self.tasks}

    def evidence(self, feature: str) -> tuple[str, Task]:
        """The task that holds the feature's evidence, and its version: an earlier one, if nothing has changed."""
        own = (self.version, self.standing.task(feature))
        return self._latest.get(feature, own) if feature in self.standing.inherited else own

    @cached_property
    def history(self) -> dict[str, list[Commit]]:
        """What moved each release branch, oldest first."""
        options = ("--first-parent", "--diff-merges=first-parent", "--root")
        repos = self.product.repos
        return {name: [*commits(repos[name], *options, tip, "--")][::-1] for name, tip in self.tips.items() if tip}

    @cached_property
    def landings(self) -> dict[tuple[str, str], tuple[str, Task]]:
        """By repository and commit, the version and the task that landed it."""
        subjects = {(name, commit.id): commit.subject for name, each in self.history.items() for commit in each}
        return {
            landed: (version, task)
            for version, task in self.tasks
            for entry in task.history(stage="land", outcome="passed")
            for landed in unpack_commits(entry["commits"]).items()
            if subjects.get(landed, "").startswith(f"Accept #{task.feature}:")  # Else it only found that commit there.
        }

    def since_baseline(self, name: str) -> list[Commit] | None:
        """Nothing if the release branch does not hold the baseline."""
        record, history = self.store.read(f"tree/{name}.md"), self.history.get(name, [])
        baseline = record.partition("\nMeasured at ")[2][:12]
        return next((history[n + 1 :] for n, commit in enumerate(history) if commit.id == baseline), None)
