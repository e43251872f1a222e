"""A resolved spec, as the rest of the engine sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Place:
    file: str  # Relative to the project.
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


NOWHERE = Place("", 0)


@dataclass(frozen=True)
class Problem:
    place: Place
    cause: str  # Says what is wrong and what to do about it.

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


@dataclass(frozen=True)
class Item:
    """A use case (`uc_07be42`), criterion (`ac_3f9a1c`) or job (`job_51d0aa`)."""

    id: str
    text: str
    place: Place = NOWHERE
    spans: tuple[str, ...] = ()  # The features that a version criterion crosses.


@dataclass(frozen=True)
class Operation:
    name: str  # `POST /api/loans`, with parameters as `{id}`, or a schema name such as `lend`.
    kind: str  # The HTTP method, `query` or `mutation`.
    caller: str
    place: Place = NOWHERE


@dataclass(frozen=True)
class Screen:
    name: str  # Its heading, without the number.
    calls: tuple[str, ...]  # Operation names.
    targets: tuple[str, ...]
    place: Place = NOWHERE


@dataclass(frozen=True)
class Feature:
    id: str
    title: str
    text: str  # The whole section as Markdown.
    targets: tuple[str, ...] = ()  # Repository names.
    depends: tuple[str, ...] = ()
    use_cases: tuple[Item, ...] = ()
    criteria: tuple[Item, ...] = ()
    jobs: tuple[Item, ...] = ()
    tables: tuple[str, ...] = ()
    operations: tuple[Operation, ...] = ()
    screens: tuple[Screen, ...] = ()
    built: str = ""
    authority: str = ""
    baseline: str = ""
    # Of the normalised text, by aspect: `all`, `use_cases`, `api`, `screens` and `criteria`.
    # Whatever is not a use case, screen or criterion counts as `api`.
    digests: Mapping[str, str] = field(default_factory=dict)
    place: Place = NOWHERE


@dataclass(frozen=True)
class Repository:
    name: str  # Without the project's prefix.
    origin: str
    role: str
    directory: str  # Relative to the project.
    place: Place = NOWHERE


@dataclass(frozen=True)
class Section:
    """A level-2 section, or the text before the first one: the unit that a person approves."""

    key: str  # `#<id>` for a feature, the kind for a known shared section, else its normalised title.
    title: str
    text: str
    digest: str  # Unchanged by line ends, wrapping, bullet style or renumbering.
    # Of a shared section: `document`, `repositories`, `actors`, `scope`, `assets`, `terms`,
    # `non-functional`, `middleware`, `plan`, `version-criteria` or `other`. Else `feature`.
    kind: str
    place: Place = NOWHERE


@dataclass(frozen=True)
class Spec:
    version: str
    project: str
    repositories: tuple[Repository, ...]
    features: tuple[Feature, ...]  # Dependencies first, else in document order. None is withdrawn.
    withdrawn: tuple[Feature, ...]
    version_criteria: tuple[Item, ...]
    terms: tuple[tuple[str, str], ...]
    middleware: tuple[tuple[str, str], ...]  # The first two cells of each row.
    sections: tuple[Section, ...]  # After every earlier version's diff is applied.
    written: tuple[Section, ...]  # As this version's own files have them: what needs approval.
    problems: tuple[Problem, ...]  # Lint. A spec with any is not built.

    @property
    def text(self) -> str:
        return "\n\n".join(section.text.strip() for section in self.sections) + "\n"

    def feature(self, feature_id: str) -> Feature:
        return next(feature for feature in self.features if feature.id == feature_id)
