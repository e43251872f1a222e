"""Coverage, complexity and import cycles, for each repository and across features."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hora.base.cycles import tangles
from hora.records.quality import Figures, Quality, read_quality
from hora.report.sources import Sources

COMPLEX = 10  # McCabe's limit for one function.


class Totals:
    def __init__(self, files: Sequence[Figures]) -> None:
        self.files, self.lines = sum(file.lines is not None for file in files), sum(file.lines or 0 for file in files)
        self.ran, self.runnable = (sum(file.covered[n] for file in files if file.covered) for n in (0, 1))
        self.functions = sorted(each for file in files for each in file.functions or ())
        self.complex = sum(each > COMPLEX for each in self.functions)
        self.worst = sorted((f for f in files if f.functions), key=lambda f: -max(f.functions or ()))[:3]


@dataclass(frozen=True)
class Repository:
    name: str
    record: Quality | None
    stale: bool  # The release branch has moved since.
    totals: Totals
    cycles: list[list[str]]


@dataclass(frozen=True)
class Measures:
    repositories: list[Repository]
    features: dict[str, Totals]  # A file belongs to the feature whose landing added it.
    imports: dict[str, list[str]]  # Between features.
    cycles: list[list[str]]
    traced: list[str]  # The repositories whose imports are known.


def _owners(sources: Sources, name: str) -> dict[str, str]:
    landed = ((c, sources.landings.get((name, c.id))) for c in sources.history.get(name, ()))
    return {path: by[1].feature for commit, by in landed if by for path, how in commit.changes.items() if how == "A"}


def measures(sources: Sources) -> Measures:
    repositories, owned, between, traced = (
        [],
        defaultdict[str, dict[Path, Figures]](dict),
        defaultdict[str, set[str]](set),
        [],
    )
    known = [feature.id for feature in sources.spec.features]
    for name, tip in sources.tips.items():
        record, owners = read_quality(sources.store, sources.standing.versions, name), _owners(sources, name)
        files = record.files if record else []
        traced += [name] if record and "imports" not in record.unmeasured else []
        cycles = tangles({file.path: file.imports or () for file in files})
        stale = bool(record and not tip.startswith(record.commit))
        repositories.append(Repository(name, record, stale, Totals(files), cycles))
        for file in (file for file in files if file.path in owners):
            owner, place = owners[file.path], sources.product.repos[name].path / file.path
            if file.covered or place not in owned[owner]:  # Two parts may share one git repository.
                owned[owner][place] = file
            between[owner] |= {owners[path] for path in file.imports or () if path in owners} - {owner}
    features = {feature: Totals([*owned[feature].values()]) for feature in known if feature in owned}
    return Measures(repositories, features, {f: sorted(each) for f, each in between.items()}, tangles(between), traced)
