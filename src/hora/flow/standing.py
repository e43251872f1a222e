"""Where a project stands, and what can run next: a pure reading of the spec and the records."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from hora.base.errors import HoraError
from hora.base.files import read_text
from hora.base.text import digest
from hora.flow.checkpoints import CHECKPOINTS, SWEEP_CHECKPOINTS, Checkpoint, Subject, rests_on
from hora.flow.inventory import set_aside
from hora.flow.variants import SERVER_ONLY, variant
from hora.records.claims import ClaimedPlan, claimed_plan, claims_finished
from hora.records.questions import Questions
from hora.records.store import Store
from hora.records.task import State, Task
from hora.spec.model import Feature, Item, Spec
from hora.spec.resolve import load, versions

SWEEP = "_sweep"
WITHDRAWAL = "_withdrawal"
PROJECT = "_project"  # Holds the calls that belong to no feature.
_BUILT = {"spec": 2, "backend": 9, "frontend": 17}
_WRITE_TESTS = (6, 9, 16)
_SHARED = {"use_cases": ("actors", "scope", "terms"), "api": ("repositories", "non-functional", "middleware", "other")}
_SHARED["all"] = _SHARED["use_cases"] + _SHARED["api"]
_digest_of = lru_cache(16)(digest)  # A feature's checkpoints read only a few parts between them.


@dataclass(frozen=True)
class Step:
    """A checkpoint of one feature, in one repository."""

    feature: str
    checkpoint: Checkpoint = field(compare=False)  # The key names it, and is far quicker to hash.
    repository: str
    key: str

    @property
    def number(self) -> int:
        return self.checkpoint.number

    @property
    def slug(self) -> str:
        return f"{self.number:02}{self.key.lstrip('0123456789')}"

    @property
    def title(self) -> str:
        return f"{self.number}. {self.checkpoint.title}" + (f" ({self.repository})" if "@" in self.key else "")

    def rests_on(self, other: "Step") -> bool:
        apart = self.checkpoint.side == other.checkpoint.side and self.repository != other.repository
        return other.number in rests_on(self.number) and not apart


def _built_up_to(feature: Feature) -> int:
    return _BUILT.get(feature.built, _BUILT["frontend"] if feature.authority == "as-built" else 0)


def is_released(store: Store, version: str) -> bool:
    return store.path(f"acceptance/{version}/_release.md").exists()


def open_version(store: Store) -> str:
    """The lowest version that is neither released nor said to have been finished before Hora came, else the last."""
    known = versions(store.root)
    if not known:
        raise HoraError(f"{store.root / 'specs'} has no version folder. Create specs/1.0.0/ and put a spec.md in it.")
    unreleased = (pair for pair in pairwise(known) if not is_released(store, pair[0]))
    return next((version for version, later in unreleased if not claims_finished(store, version, later)), known[-1])


def _origin_tables(root: Path, named: set[str]) -> dict[str, dict[str, Any]]:
    """Read leniently, so that `status` works with any handbook or none."""
    with suppress(HoraError, ValueError, LookupError, AttributeError, TypeError):
        origins = tomllib.loads(read_text(root / "docs/stack/stack.toml"))["origins"]
        if lacking := named - origins.keys():  # A pack may offer them, and is equipped before they are built.
            from hora.stack.offers import offers, origin_tables

            origins |= {name: origin_tables(pack)[name] for name, pack in offers().items() if name in lacking}
        return {name: origin for name, origin in origins.items() if origin["kind"]}
    return {}


class Standing:
    def __init__(self, store: Store, spec: Spec) -> None:
        self.whole_spec = spec
        spec, self.listed, self._rests = set_aside(spec)
        self.store, self.spec, self.version = store, spec, spec.version
        self.questions = Questions(store, spec.version)
        tables = _origin_tables(store.root, {r.origin for r in spec.repositories})
        kinds = {name: table["kind"] for name, table in tables.items()}
        self.frontends = [
            r.name
            for r in spec.repositories
            if (kinds[r.origin] == "frontend" if r.origin in kinds else r.name.startswith("frontend"))
        ]
        self.plain = [r.name for r in spec.repositories if kinds.get(r.origin) == "code"]  # With no HTTP API.
        self.backend = next((r.name for r in spec.repositories if r.name not in (*self.frontends, *self.plain)), "")
        backends = (tables[r.origin] for r in spec.repositories if r.name == self.backend and r.origin in tables)
        self.stubless = any("stub" not in table.get("commands", ["stub"]) for table in backends)
        self._shares_folder = len({r.directory for r in spec.repositories}) < len(spec.repositories)
        whole = digest(*sorted(item.id for item in spec.version_criteria), *sorted(f.id for f in spec.features))
        self.sweep = Feature(
            SWEEP,
            f"Sweep of {spec.version}",
            "\n".join(f"- {item.text}" for item in spec.version_criteria),
            targets=tuple(repository.name for repository in spec.repositories),
            depends=tuple(feature.id for feature in spec.features),
            criteria=spec.version_criteria,
            digests={"all": whole},
        )
        self._tasks: dict[str, Task] = {}
        self.features = {feature.id: feature for feature in (*self._withdrawal(), *spec.features, self.sweep)}
        self._shared = {
            part: digest(*sorted(section.digest for section in spec.sections if section.kind in kinds))
            for part, kinds in _SHARED.items()
        }
        self._steps: dict[str, list[Step]] = {}
        self._accepted: dict[str, list[tuple[bool | None, dict[str, str]]]] = {}  # With the entries that it rested on.

    @classmethod
    def read(cls, store: Store) -> "Standing":
        return cls(store, load(store.root, open_version(store)))

    @cached_property
    def versions(self) -> list[str]:
        known = versions(self.store.root)
        return known[: known.index(self.version) + 1]

    @cached_property
    def released(self) -> dict[str, Feature]:
        """The features of the version before."""
        features = load(self.store.root, self.versions[-2]).features if len(self.versions) > 1 else ()
        return {feature.id: feature for feature in features}

    @cached_property
    def to_remove(self) -> list[Feature]:
        """Withdrawn features that had been built when this version withdrew them."""
        return [f for f in self.spec.withdrawn if f.id in self.released or self.task(f.id).history(stage="land")]

    def _withdrawal(self) -> Iterator[Feature]:
        if gone := self.to_remove:
            text = "\n\n".join(["These features are withdrawn, and are being removed.", *(f.text for f in gone)])
            yield Feature(WITHDRAWAL, "Remove withdrawn features", text, self.sweep.targets, digests={"all": "gone"})

    @cached_property
    def inherited(self) -> set[str]:
        """Features that an earlier release holds as this version wants them. They get no task until sent back."""
        if len(self.versions) > 1 and claims_finished(self.store, *self.versions[-2:]):
            return set()  # That release has no evidence to pass on.
        return {feature for feature in self._unchanged if not self.store.path(self.task(feature).name).exists()}

    @property
    def _unchanged(self) -> set[str]:
        before = {name: feature.digests["all"] for name, feature in self.released.items()}
        return {f.id for f in self.spec.features if before.get(f.id) == f.digests["all"]}

    @cached_property
    def claimed_whole(self) -> set[str]:
        """Features with no tick of their own, which a plan from before Hora ticks: this version's, or an earlier's."""
        if self.store.path(self.task(SWEEP).name).exists():
            return set()
        plans = [plan for version in self.versions if (plan := claimed_plan(self.store, version))]
        own = claimed_plan(self.store, self.version) or ClaimedPlan({}, False)
        carried = self._unchanged - self.inherited if plans else set()
        ticks = {name: ticked for plan in plans for name, ticked in plan.features.items() if name in carried}
        ticks |= own.features | {SWEEP: own.swept}
        named = (name for name in self.features if ticks.get(name))
        return {name for name in named if not any(self.task(name).tick(step.key).checked for step in self.steps(name))}

    def unverified(self, feature: str) -> list[str]:
        """The inventoried features that this one rests on. The sweep rests on them all."""
        return list(self.listed) if feature == SWEEP else self._rests.get(feature, [])

    def task(self, feature: str) -> Task:
        if feature not in self._tasks:
            self._tasks[feature] = Task(self.store, self.version, feature)
        return self._tasks[feature]

    def proves(self, feature: str) -> dict[str, str]:
        tasks = (Task(self.store, version, feature) for version in reversed(self.versions))
        entries = next(filter(None, (t.criteria() for t in tasks)), {}) if feature in self.inherited else None
        return {key: entry["repository"] for key, entry in (entries or self.task(feature).criteria()).items()}

    def unassigned(self, feature: str) -> list[tuple[Item, list[str]]]:
        """Criteria and use cases with no repository to prove them yet, and the repositories that could."""
        own, proves = self.features[feature], self.proves(feature)
        showing = [name for name in self.frontends if any(name in screen.targets for screen in own.screens)]
        if self.backend not in own.targets:
            showing = showing or list(own.targets)
        items = [(item, list(own.targets)) for item in own.criteria] + [(item, showing) for item in own.use_cases]
        return [(item, options) for item, options in items if options and proves.get(item.id) not in options]

    def steps(self, feature: str) -> list[Step]:
        if feature not in self._steps:
            own = self.features[feature]
            places = {
                "frontend": [name for name in own.targets if name in self.frontends] or [""],
                "backend": [name for name in (self.backend, *self.plain) if name in own.targets],
            }

            def row(number: int, repository: str) -> Checkpoint:
                plain, built = repository in self.plain, number <= _built_up_to(own)
                return variant(number, plain=plain, built=built, as_built=own.authority == "as-built")

            self._steps[feature] = [
                Step(feature, row(number, repository), repository, f"{number}{f'@{repository}' if later else ''}")
                for checkpoint in CHECKPOINTS
                for number in [checkpoint.number]
                if feature not in (SWEEP, WITHDRAWAL) or number in SWEEP_CHECKPOINTS
                for later, repository in enumerate(places.get(checkpoint.side) or [self.backend])
            ]
        return self._steps[feature]

    def subject(self, step: Step) -> Subject:
        feature, proves = self.features[step.feature], self.proves(step.feature)
        items = (item.id for item in (*feature.criteria, *feature.use_cases))
        return Subject(feature, step.repository, tuple(sorted(i for i in items if proves.get(i) == step.repository)))

    def exemption(self, step: Step) -> str:
        """Why the checkpoint does not apply, if it does not."""
        feature, checkpoint = self.features[step.feature], step.checkpoint
        # Acceptance needs a test of each criterion and use case, so the checkpoints that write them stay.
        if step.number <= _built_up_to(feature) and step.number not in _WRITE_TESTS:
            return f"the spec says `{f'built: {feature.built}' if feature.built else 'authority: as-built'}`"
        if checkpoint.side in ("backend", "frontend") and step.repository not in feature.targets:
            return f"no {checkpoint.side} is targeted"
        if step.repository in self.plain and step.number in SERVER_ONLY:
            return f"the handbook says that {step.repository} is code with no HTTP API"
        if step.number == 4 and self.stubless and feature.operations:
            return "the handbook has no stub"
        return "" if checkpoint.applies(self.subject(step)) else checkpoint.otherwise

    def digest(self, step: Step) -> str:
        """Of the part of the spec that the checkpoint's evidence rests on."""
        part, feature = step.checkpoint.reads, self.features[step.feature]
        if part == "criteria":
            return digest(*self.subject(step).proves)
        return _digest_of(feature.digests.get(part, ""), self._shared.get(part, ""))

    def outdated(self, feature: str) -> list[Step]:
        """Checkpoints, passed or only begun, that a change to the spec has overtaken."""

        def overtaken(step: Step) -> bool:
            tick = self.task(feature).tick(step.key)
            basis = tick["spec"] or tick["begun"]
            return bool(basis and (basis != self.digest(step) or (tick["n/a"] and not self.exemption(step))))

        return list(filter(overtaken, self.steps(feature)))

    def unticked(self, feature: str) -> list[Step]:
        """Checkpoints whose tick or evidence a person took away."""
        task, steps = self.task(feature), self.steps(feature)
        lacking = [step for step in steps if task.state(step.key) in ("open", "claimed")]
        ticked = [step for step in steps if task.tick(step.key)["spec"]] if lacking else []
        return [step for step in lacking if any(self._clears(step, other) for other in ticked)]

    @staticmethod
    def _clears(step: Step, other: Step) -> bool:
        """Checkpoint 1 reads all of the spec, so it reopens alone; the others say what a change costs."""
        return other.key == step.key or (other.rests_on(step) and (step.number > 1 or other.number == 18))

    def cleared_by(self, step: Step) -> list[Step]:
        return [other for other in self.steps(step.feature) if self._clears(step, other)]

    def states(self, feature: str) -> dict[Step, State]:
        task, steps = self.task(feature), self.steps(feature)
        if feature in self.inherited:
            return {step: "not-applicable" if self.exemption(step) else "passed" for step in steps}
        if feature in self.claimed_whole and not task.claims:
            return dict.fromkeys(steps, "claimed")
        states = {step: task.state(step.key) for step in steps}
        for step in (*self.outdated(feature), *self.unticked(feature)):
            states |= dict.fromkeys(self.cleared_by(step), "open")
        return states

    def accepted(self, feature: str) -> bool:
        if feature in self.inherited:
            return True
        if (task := self.task(feature)).state("18") != "passed":
            return False
        # Every landing asks this of every feature, so a yes is kept for as long as its grounds are the same.
        entries = (*(task.tick(step.key) for step in self.steps(feature)), *task.criteria().values())
        if self._accepted.get(feature) == [(entry.checked, entry.fields) for entry in entries]:
            return True
        if accepted := all(state in ("passed", "not-applicable") for state in self.states(feature).values()):
            self._accepted[feature] = [(entry.checked, dict(entry.fields)) for entry in entries]
        return accepted

    def parked(self) -> set[str]:
        asked = {question.feature for question in self.questions.open()}
        return set(self.features) if asked - set(self.features) - self._withdrawn else asked

    @cached_property
    def _withdrawn(self) -> set[str]:
        return {feature.id for feature in self.spec.withdrawn}

    def next_steps(self, feature: str) -> Iterator[Step]:
        """The open checkpoints that have all they need inside their feature."""
        waiting = [step for step, state in self.states(feature).items() if state in ("open", "claimed")]
        ready = [step for step in waiting if not any(step.rests_on(other) for other in waiting)]
        # With no stub the frontend needs the finished backend, and one branch has room for one step at a time.
        return iter(ready[:1] if self.stubless or self._shares_folder else ready)

    def ancestors(self, feature: str) -> list[Feature]:
        found, queue = set(), list(self.features[feature].depends)
        while queue:
            if (name := queue.pop()) not in found:
                found.add(name)
                queue += self.features[name].depends
        return [each for each in self.spec.features if each.id in found]


def tasks_of(standing: Standing) -> Iterator[Task]:
    """Of every version so far, withdrawn features included."""
    for version in standing.versions:
        for path in sorted(standing.store.path(f"tasks/{version}").glob("*.md")):
            yield Task(standing.store, version, path.stem)
