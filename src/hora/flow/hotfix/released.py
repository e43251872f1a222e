"""The project as a hotfix sees it: the released version's spec and records, with the trunks as its branches."""

from dataclasses import replace
from pathlib import Path

from hora.base.errors import HoraError
from hora.base.text import digest
from hora.flow import preflight
from hora.flow.desk import Desk
from hora.flow.lane import Landed, Lane
from hora.flow.run import Run, Session
from hora.flow.standing import PROJECT, Standing, Step, is_released
from hora.flow.trunks import trunk_tip
from hora.gates.verdict import Scope
from hora.records.hotfixes import FOLDER, Hotfix, hotfixes
from hora.records.landed import (
    accepted_tests,
    baseline_faults,
    save_accepted_tests,
    save_baseline_faults,
    save_trespasses,
    trespasses,
)
from hora.records.questions import Questions
from hora.records.store import Store
from hora.records.task import Task
from hora.repos.bench import Bench
from hora.spec.model import Feature
from hora.spec.resolve import load, versions

_DELTA = ("added", "retired", "mended")
_AS_RELEASED = ("tasks/", "tests/", "baseline/", "contracts/", "trespasses/")


def last_released(store: Store) -> str:
    if released := [version for version in versions(store.root) if is_released(store, version)]:
        return released[-1]
    raise HoraError("No version is released, so there is nothing to hotfix. Change the spec, and run `hora`.")


def hold_gains(store: Store, hotfix: Hotfix) -> None:
    """Holds later work to what a landed hotfix has won: its tests, the old faults that it mended, its audit's calls."""
    for name in hotfix.listed("repositories"):
        added, retired, mended = (set(hotfix.tick("5")[f"{kind} {name}".lower()].splitlines()) for kind in _DELTA)
        save_accepted_tests(store, name, (set(accepted_tests(store, name)) | added) - retired)
        save_baseline_faults(store, name, (line for line in baseline_faults(store, name) if line not in mended))
    if tried := trespasses(store, hotfix.feature):  # Landings try only those that a feature holds.
        held = trespasses(store, feature := hotfix.listed("features")[0])
        save_trespasses(store, feature, [*held, *(each for each in tried if each not in held)])


class ReleasedStore(Store):
    """The next version rewrites some records, so those are read from the commit that made the release."""

    def __init__(self, root: Path, version: str) -> None:
        super().__init__(root)
        record, repo = f".hora/acceptance/{version}/_release.md", self.repo
        tagged = repo.resolve(f"refs/tags/{version}:{record}") and repo.resolve(f"refs/tags/{version}^{{commit}}")
        commit = tagged or repo.git("log", "-1", "--no-show-signature", "--format=%H", "--diff-filter=A", "--", record)
        if not commit:
            raise HoraError(f"{record} is not committed, so the released records cannot be found. Commit .hora/.")
        self._bench = Bench(self.cache / "released")
        self._bench.check_out("project", repo, commit, ())
        for hotfix in hotfixes(self, "landed"):
            if hotfix.about["version"] == version:
                hold_gains(self, hotfix)

    def path(self, name: str) -> Path:
        own = Path(name).stem == PROJECT or name.startswith("trespasses/hotfix-")
        return (
            self._bench.path / "project/.hora" / name
            if name.startswith(_AS_RELEASED) and not own
            else super().path(name)
        )


class _Standing(Standing):
    """The hotfix is one more feature of the released version, and has questions of its own."""

    hotfix: Hotfix | None = None

    def task(self, feature: str) -> Task:
        return self.hotfix if self.hotfix and feature == self.hotfix.feature else super().task(feature)

    def exemption(self, step: Step) -> str:
        """A hotfix's steps share only their numbers with the checkpoints that some repositories skip."""
        return "" if self.hotfix and step.feature == self.hotfix.feature else super().exemption(step)


class TrunkRun(Run):
    def __init__(self, session: Session, hotfix: Hotfix) -> None:
        standing = _Standing(session.store, load(session.store.root, hotfix.about["version"]))
        standing.hotfix, standing.questions = hotfix, Questions(session.store, FOLDER)
        super().__init__(session, standing, preflight.origins_of(standing))
        self.release = "the trunk"

    def tips(self) -> dict[str, str]:
        return {name: trunk_tip(self, name) for name in self.repos}


def _as_feature(run: Run, hotfix: Hotfix) -> Feature:
    about, touched = hotfix.about, [f for f in run.spec.features if f.id in hotfix.listed("features")]
    text = f"This is a hotfix of version {run.spec.version}, which is in use. Fixed means: {about.text}"
    return Feature(
        hotfix.feature,
        about.text,
        "\n\n".join([text, *(feature.text.strip() for feature in touched)]),
        targets=tuple(run.repos),
        depends=tuple(feature.id for feature in touched),
        operations=tuple(operation for feature in touched for operation in feature.operations),
        digests={"all": digest(about.text), "api": "", "test": about["id"]},
    )


class HotfixLane(Lane):
    def __init__(self, run: TrunkRun, desk: Desk, hotfix: Hotfix) -> None:
        run.standing.features[hotfix.feature] = _as_feature(run, hotfix)
        super().__init__(run, desk, hotfix.feature)
        self.hotfix = hotfix

    @property
    def branch(self) -> str:
        return self.hotfix.branch

    def may_mend_tests(self, name: str) -> bool:
        """The spec is as it was released, so nothing has outdated them."""
        return False

    def describe(self) -> None:
        """For when more is known of what it touches."""
        self.feature = self.run.standing.features[self.feature.id] = _as_feature(self.run, self.hotfix)

    def base(self, name: str) -> str:
        return self.run.repos[name].merge_base(self.head(name), trunk_tip(self.run, name))

    def commits_for(self, step: Step) -> dict[str, str]:
        needed = (step.repository, self.run.standing.backend)
        return {name: head for name, head in self.heads().items() if name in needed or step.number not in (2, 3)}

    def whole_scope(self, landed: Landed) -> Scope:
        """The very tests that were seen to fail must run."""
        scope, seen = super().whole_scope(landed), self.hotfix.tick("2")
        owed = dict(scope.accepted_tests)
        if seen["tests"] and seen["seen to fail"] == self.tests_digest():
            name = self.hotfix.listed("repositories")[-1]
            owed[name] = [*owed[name], *seen["tests"].split("\n")]
        return replace(scope, accepted_tests=owed)

    def tests_digest(self) -> str:
        name = self.hotfix.listed("repositories")[-1]
        files = self.run.repos[name].files(self.head(name))
        return digest(*(f"{path} {files.get(path)}" for path in self.hotfix.listed("tests")))
