"""The quality figures of the commits that are about to land. None of them stops a landing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from hora.base.cycles import Graph
from hora.base.errors import NeedsPerson
from hora.base.text import one_line
from hora.flow.cycles import import_graph
from hora.flow.lane import Lane
from hora.flow.run import Event, Run
from hora.flow.standing import SWEEP
from hora.gates.verdict import Scope, Verdict
from hora.records.quality import Figures, Quality, quality_record, read_quality
from hora.repos.git import Repo
from hora.stack.handbook import PathKind

_NOT_PRODUCT: tuple[PathKind, ...] = ("tests", "runner", "generated", "dependencies")
_LARGEST = 500_000  # Bytes. A larger file was not written by hand.


def _texts(repo: Repo, blobs: Sequence[str]) -> Iterator[bytes]:
    output = repo.run("cat-file", "--batch", stdin="\n".join(blobs)).stdout.encode(errors="surrogateescape")
    position = 0
    for _ in blobs:
        start = output.index(b"\n", position) + 1
        position = start + int(output[position:start].split()[2]) + 1
        yield output[start : position - 1]


def _complexity(repo: Repo, files: Sequence[Figures]) -> None:
    import lizard

    readable = [file for file in files if lizard.get_reader_for(file.path)]
    for file, text in zip(readable, _texts(repo, [file.blob for file in readable]) if readable else (), strict=True):
        if len(text) <= _LARGEST:
            with suppress(Exception):  # Its readers are not parsers. A file that trips one gets no figure.
                found = lizard.analyze_file.analyze_source_code(file.path, text.decode(errors="replace"))
                functions = sorted(found.function_list, key=lambda function: -function.cyclomatic_complexity)
                file.lines, file.functions = found.nloc, [function.cyclomatic_complexity for function in functions]
                file.worst = one_line(functions[0].name, 80) if functions else ""


async def _coverage(lane: Lane, scope: Scope, commits: Mapping[str, str], name: str) -> dict[str, list[int]] | str:
    """The figures, or why there are none. It runs alone, so that it cannot disturb a gate."""
    run = lane.run
    if "coverage" not in run.origins[name].commands:
        return "the handbook has no `coverage` command"
    if lane.feature.id != SWEEP:
        return "it is measured at the sweep"
    try:
        async with run.lab.bench(commits) as bench:
            verdicts = await run.lab.measure(bench, scope, [("quality.coverage", name)])
        fault = next((verdict.fault for verdict in verdicts if verdict.fault), "")
    except NeedsPerson as error:
        fault = str(error)
    if fault:
        run.tell(Event("note", f"The coverage of {name} was not measured. {one_line(fault, 600)}"))
        return "the `coverage` command failed"
    covered: dict[str, list[int]] = verdicts[0].facts.get("coverage", {})
    return covered


def _files(run: Run, name: str, commit: str) -> list[Figures]:
    """The product's files with their complexity, which is worked out only for those that have changed."""
    repo, origins = run.repos[name], [run.origins[twin] for twin in run.twins(name)]
    last = read_quality(run.store, run.standing.versions, name)
    known = {(file.path, file.blob): file for file in last.files} if last else {}
    files = [
        known.get((path, meta[7:19])) or Figures(path, meta[7:19])
        for path, meta in repo.files(commit).items()
        if meta.startswith("100") and not any(origin.holds(path, *_NOT_PRODUCT) for origin in origins)
    ]
    _complexity(repo, [file for file in files if (file.path, file.blob) not in known])
    return files


def _quality(run: Run, name: str, commit: str, graph: Graph | None, coverage: Mapping[str, list[int]] | str) -> Quality:
    files = {file.path: file for file in _files(run, name, commit)}
    covered, unmeasured = ({}, {"coverage": coverage}) if isinstance(coverage, str) else (coverage, {})
    if graph is None:
        unmeasured["imports"] = "the handbook has no `imports` command"
    elif files.keys().isdisjoint(graph):
        unmeasured["imports"] = "the `imports` command names no file of the product"
    for file in files.values():
        file.covered, file.imports = covered.get(file.path), None
    for path, imported in (graph or {}).items():
        files.setdefault(path, Figures(path)).imports = sorted(imported)  # A cycle may cross a generated file.
    measured = [f for f in files.values() if any(figure is not None for figure in (f.lines, f.covered, f.imports))]
    return Quality(commit[:12], unmeasured, measured)


async def quality_records(
    lane: Lane, scope: Scope, verdicts: Sequence[Verdict], commits: Mapping[str, str]
) -> dict[str, str]:
    """The text of each repository's record, by its name."""
    run, records = lane.run, {}
    for name, commit in commits.items():
        quality = _quality(run, name, commit, import_graph(verdicts, name), await _coverage(lane, scope, commits, name))
        records[quality_record(run.spec.version, name)] = str(quality)
    return records
