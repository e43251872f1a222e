"""The way in: which versions there are, and what one of them says once the earlier ones are applied."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from hora.base.errors import HoraError
from hora.base.text import one_line
from hora.records.aliases import aliases
from hora.records.store import Store
from hora.spec import digests, lint, merge, shared
from hora.spec.features import read_feature
from hora.spec.model import Item, Place, Problem, Spec
from hora.spec.names import is_version, name_fault, version_order
from hora.spec.outline import Chapter
from hora.spec.references import References
from hora.spec.sources import read_version


def versions(root: Path) -> list[str]:
    """The folders of `specs/` that are named as versions, oldest first, with or without a `spec.md`."""
    names = (path.name for path in (root / "specs").glob("*") if is_version(path.name) and path.is_dir())
    return sorted(names, key=version_order)


def load(root: Path, version: str, draft: str | None = None) -> Spec:
    """The resolved spec, with its lint in `problems`. `draft` stands in for this version's `spec.md`."""
    if not is_version(version):
        raise HoraError(f"There is no spec for `{one_line(version)}`. Name a version such as 1.0.0.")
    earlier = [
        name
        for name in versions(root)
        if version_order(name) < version_order(version) and (root / "specs" / name / "spec.md").exists()
    ]
    problems: list[Problem] = []
    names = [*earlier, version]
    read = tuple(tuple(read_version(root, name, draft if name == version else None, problems)) for name in names)
    return _resolved(version, read, tuple(problems), tuple(aliases(Store(root), names).items()))


@lru_cache(3)
def _resolved(
    version: str, read: tuple[tuple[Chapter, ...], ...], faults: tuple[Problem, ...], kept: tuple[tuple[str, str], ...]
) -> Spec:
    """A command loads the spec many times. The files are read each time, and all else is done once for each text."""
    problems, resolved, named = list(faults), dict[str, Chapter](), None
    for written in map(list, read):
        merge.apply(resolved, written)
        named = shared.project_name(written) or named
    return _assemble(version, _project(named, problems), resolved, written, problems, dict(kept))


def _aliased(items: Iterable[Item], kept: Mapping[str, str]) -> tuple[Item, ...]:
    """What a person only reworded keeps the id that its tests carry."""
    return tuple(replace(item, id=kept[item.id]) if item.id in kept else item for item in items)


def _project(named: tuple[str, Place] | None, problems: list[Problem]) -> str:
    if named is None:
        return ""
    name, place = named
    if fault := name_fault(name):
        problems.append(Problem(place, f"`{name}` cannot name the project: {fault}. Rename it."))
    return "" if fault else name


def _assemble(
    version: str,
    project: str,
    resolved: dict[str, Chapter],
    written: list[Chapter],
    problems: list[Problem],
    kept: Mapping[str, str],
) -> Spec:
    start = Place(f"specs/{version}/spec.md", 1)
    problems += lint.ids(resolved.values())
    for chapter in resolved.values():
        problems += lint.misplaced(chapter)
    repositories = shared.repositories(resolved.get("repositories"), project, start, problems)
    readings = [
        read_feature(chapter)
        for chapter in resolved.values()
        if chapter.kind == "feature" and not name_fault(chapter.head.value("id"))
    ]
    references = References(readings, repositories, problems)
    features = [
        replace(feature, use_cases=_aliased(feature.use_cases, kept), criteria=_aliased(feature.criteria, kept))
        for feature in references.features()
    ]
    for reading in references.live.values():
        problems += reading.problems
    if not features:
        problems.append(Problem(start, "The spec has no features. Add a `## ` section with `<!-- id: … -->`."))
    criteria = _aliased(
        map(references.spanned, shared.version_criteria(resolved.get("version-criteria"), problems)), kept
    )
    items = [item for feature in features for item in (*feature.use_cases, *feature.criteria, *feature.jobs)]
    problems += lint.repeated([*items, *criteria])
    sections = {key: digests.section(chapter) for key, chapter in resolved.items()}
    return Spec(
        version=version,
        project=project,
        repositories=tuple(repositories),
        features=tuple(features),
        withdrawn=tuple(references.withdrawn()),
        version_criteria=criteria,
        terms=tuple(shared.terms(resolved.get("terms"))),
        middleware=tuple(shared.terms(resolved.get("middleware"))),
        sections=tuple(sections.values()),
        written=tuple(sections[c.key] if resolved[c.key] is c else digests.section(c) for c in written),
        problems=_tidy(problems),
    )


def _tidy(problems: list[Problem]) -> tuple[Problem, ...]:
    # Causes quote the spec, which may hold anything.
    unique = dict.fromkeys(Problem(problem.place, one_line(problem.cause, 600)) for problem in problems)
    return tuple(sorted(unique, key=lambda problem: (problem.place.file, problem.place.line)))
