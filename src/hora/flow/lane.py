"""A feature in progress: its branch in each repository, and what was accepted when it last caught up."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace

from hora.base.errors import NeedsPerson
from hora.base.text import digest
from hora.flow.desk import Desk
from hora.flow.run import Product, Run
from hora.flow.standing import SWEEP, Step
from hora.gates.api.documents import join
from hora.gates.api.endpoint import Document
from hora.gates.tests import still_owed
from hora.gates.verdict import ITEM_ID, Promise, Scope
from hora.records.landed import accepted_tests, baseline_faults, trespasses
from hora.records.task import unpack_commits
from hora.records.waivers import in_force


@dataclass(frozen=True)
class Landed:
    """What the release branches hold at one moment."""

    tips: dict[str, str]
    fragments: dict[str, Document]
    promises: dict[str, Promise]
    tests: dict[str, list[str]]
    baseline: dict[str, list[str]]

    @classmethod
    def now(cls, run: Product) -> "Landed":
        standing = run.standing
        fragments = {f.id: found for f in run.spec.features if f.operations and (found := run.contracts.landed(f.id))}
        promises = {
            feature.id: Promise(
                feature, standing.proves(feature.id), fragments.get(feature.id, {}), trespasses(run.store, feature.id)
            )
            for feature in standing.features.values()
            if standing.accepted(feature.id)
        }
        tests = {name: accepted_tests(run.store, name) for name in run.repos}
        return cls(run.tips(), fragments, promises, tests, {name: baseline_faults(run.store, name) for name in tests})

    def scope(self, run: Product, own: Promise | None = None, retired: frozenset[str] = frozenset()) -> Scope:
        features = run.standing.features
        fragments = self.fragments | ({own.feature.id: own.fragment} if own else {})
        live = {item.id for f in features.values() for item in (*f.criteria, *f.use_cases, *f.jobs)}
        return Scope(
            run.origins,
            join(fragments[name] for name in sorted(fragments)),
            own,
            tuple(promise for name, promise in self.promises.items() if not own or name != own.feature.id),
            whole=True,
            accepted_tests={name: still_owed(names, live, set(retired)) for name, names in self.tests.items()},
            waived=frozenset(in_force(run.store)),
            baseline=self.baseline,
        )


class Lane:
    def __init__(self, run: Run, desk: Desk, feature: str) -> None:
        self.run, self.desk = run, desk
        self.feature, self.task = run.standing.features[feature], run.standing.task(feature)
        self.landed: Landed | None = None  # Nothing until it has caught up in this run.
        self.opening = asyncio.Lock()

    @property
    def branch(self) -> str:
        if self.feature.id == SWEEP:
            return f"sweep/{self.run.spec.version}"
        return f"{'retake' if self.task.history(stage='land', outcome='passed') else 'feature'}/{self.feature.id}"

    def may_mend_tests(self, name: str) -> bool:
        """Whether an implementer's change to an accepted unit test goes to a ruling: a later spec may have outdated
        it. Never in adopted code, whose old tests are its only evidence, and may hold fixtures that all share."""
        changing = len(self.run.standing.versions) > 1 or self.task.history(stage="land", outcome="passed")
        return bool(changing) and not self.run.origins[name].adopted

    def head(self, name: str) -> str:
        return self.run.repos[name].tip(self.branch)

    def heads(self) -> dict[str, str]:
        return {name: self.head(name) for name in self.run.repos}

    def base(self, name: str) -> str:
        repo = self.run.repos[name]
        return repo.merge_base(self.head(name), repo.tip(self.run.release))

    def advance(self, name: str, commit: str) -> None:
        repo, head = self.run.repos[name], self.head(name)
        if not repo.contains(commit, head):
            raise NeedsPerson(f"{self.branch} of {name} was moved during the run. Run `hora` to go on from there.")
        repo.move(self.branch, commit, head)

    def message(self, subject: str) -> str:
        return f"{subject}\n\nspec: {self.run.spec.version}#{self.feature.id}\n"

    def commits_for(self, step: Step) -> dict[str, str]:
        """What the step's workers and gates see."""
        side, backend = step.checkpoint.side, self.run.standing.backend
        if side == "spec":  # Adopted code is part of what the spec and the contract are about.
            return {name: tip for name, tip in self.run.tips().items() if self.run.origins[name].adopted}
        if side == "backend":
            return {step.repository: self.head(step.repository)}
        if side == "acceptance":
            return self.heads()
        commits = {name: self.head(name) for name in filter(None, [step.repository, backend])}
        # The backend may be half-way through a checkpoint of its own, so the stub is taken from checkpoint 4.
        stub = unpack_commits(self.task.tick("4")["commits"]).get(backend)
        if step.number < 16 and stub and (pinned := self.run.repos[backend].resolve(f"{stub}^{{commit}}")):
            commits[backend] = pinned
        return commits

    def promise(self, landed: Landed) -> Promise:
        own = self.run.contracts.latest(self.feature.id) if self.feature.operations else None
        fragment = join(landed.fragments.values()) if self.feature.id == SWEEP else own or {}
        return Promise(
            self.feature,
            self.run.standing.proves(self.feature.id),
            fragment,
            trespasses(self.run.store, self.feature.id),
        )

    def whole_scope(self, landed: Landed) -> Scope:
        retired = frozenset(name for ruling in self.task.rulings() for name in ruling["retired"].split("\n"))
        scope = landed.scope(self.run, self.promise(landed), retired)
        owed = {name: [*tests, *self._proven_tests(name)] for name, tests in scope.accepted_tests.items()}
        return replace(scope, accepted_tests=owed)

    def _proven_tests(self, name: str) -> list[str]:
        """The very tests that were seen to fail must pass. Another that carries the same id does not stand in."""
        entries = [entry for entry in self.task.criteria().values() if entry["repository"] == name and entry["tests"]]
        digests = self.test_digests(name) if entries else {}
        return [test for e in entries if e["seen to fail"] == digests.get(e["id"]) for test in e["tests"].split("\n")]

    def scope(self, step: Step, commits: Mapping[str, str]) -> Scope:
        assert self.landed, "a lane catches up before its gates run"
        # After a send-back, the criteria's tests may be there already. They fall due at 6 and 16, which run again.
        early = step.number < (16 if step.checkpoint.side == "frontend" else 6)
        # Where use cases run among the other tests, theirs may be there too, and fall due at 9.
        items = (*(self.feature.criteria if early else ()), *(self.feature.use_cases if step.number < 6 else ()))
        return replace(
            self.whole_scope(self.landed),
            not_due=frozenset(item.id for item in items),
            origins={name: self.run.origins[name] for name in commits},
            # Work that comes back may have come back for breaking another feature.
            whole=bool(self.task.history(outcome="sent back", step="18")),
            unproven=tuple(self.unproven(step.repository)) if step.checkpoint.reads == "criteria" else (),
        )

    def test_digests(self, name: str) -> dict[str, str]:
        """For each id, a digest of the test writers' files that carry it."""
        repo, head = self.run.repos[name], self.head(name)
        found = repo.run("grep", "-zoIE", "ac_[0-9a-f]{6}", head, "--", allow=(0, 1)).stdout
        files, blobs = repo.files(head), dict[str, set[str]]()
        for place, _, item_id in (line.rpartition("\0") for line in found.splitlines()):
            path = place.split("\0")[0].removeprefix(f"{head}:")
            if ITEM_ID.fullmatch(item_id) and path in files and self.run.origins[name].holds(path, "acceptance"):
                blobs.setdefault(item_id, set()).add(files[path])
        return {item_id: digest(*sorted(each)) for item_id, each in blobs.items()}

    def unproven(self, name: str) -> list[str]:
        """Criteria whose tests, as they now are, have not been seen to fail."""
        digests, entries = self.test_digests(name), self.task.criteria()
        own = (item.id for item in self.feature.criteria if entries[item.id]["repository"] == name)
        return [item for item in own if not digests.get(item) or entries[item]["seen to fail"] != digests[item]]

    def changed(self, name: str, since: str) -> list[str]:
        """The paths that people and workers wrote."""
        changes, origin = self.run.repos[name].changes(since, self.head(name)), self.run.origins[name]
        return [path for path in changes if not origin.holds(path, "generated")]

    def diff(self, name: str, *options: str) -> str:
        base = self.base(name)
        return self.run.repos[name].diff(base, self.head(name), self.changed(name, base), *options)

    def diff_digest(self) -> str:
        return _own_lines("".join(self.diff(name, "-U0") for name in self.run.repos))

    def code_digest(self, name: str) -> str:
        """Of what the feature has changed in the product, apart from tests."""
        base = self.base(name)
        paths = [path for path in self.changed(name, base) if not self.run.origins[name].holds(path, "tests")]
        return _own_lines(self.run.repos[name].diff(base, self.head(name), paths, "-U0")) if paths else "none"


def _own_lines(diff: str) -> str:
    """A digest of the feature's own lines, which stay the same when it catches up."""
    lines = (line for line in diff.splitlines() if line.startswith(("+", "-", "Binary")))
    return digest(*(line.encode(errors="replace") for line in lines))
