"""Runs every benchmark, each in a process of its own, and prints the targets with their figures."""

import argparse
import json
import os
import platform
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from fixture.project import Project

from benchmarks import graphs
from benchmarks.commands import time_commands
from benchmarks.contracts import FORMATS, time_contracts
from benchmarks.scale import measure_scale, time_report
from benchmarks.simulation import Graph, Outcome, simulate, spec_of
from benchmarks.stand_ins import Waits
from hora.cli.main import collect_rarely
from hora.flow.demo import RECORDING

Row = tuple[str, str, str]  # Measure, target, figure.
Start = Callable[..., Future[Any]]


def _in_new_folder(job: Callable[..., Any], *args: Any, **options: Any) -> Any:
    collect_rarely()  # As the command line does.
    with tempfile.TemporaryDirectory(prefix="hora-bench-") as folder:
        return job(Path(folder) / "project", *args, **options)


def _build(root: Path, graph: Graph, waits: Waits, lanes: int, **options: bool) -> Outcome:
    Project.create(root, spec_of(graph))
    return simulate(root, waits, lanes, **options)


# Each part starts its runs, and returns what makes its rows once they are done.


def lanes(start: Start, seeds: range) -> Callable[[], Iterator[Row]]:
    def builds(graph: Callable[[int], Graph], lanes: int, **options: bool) -> list[Future[Outcome]]:
        return [start(_build, graph(seed), Waits(seed), lanes, **options) for seed in seeds]

    def gain(slow: list[Future[Outcome]], fast: list[Future[Outcome]]) -> str:
        pairs = [(a.result().seconds / 60, b.result().seconds / 60) for a, b in zip(slow, fast, strict=True)]
        return ", ".join(f"{a / b:.2f}x ({a:.0f} / {b:.0f} min)" for a, b in pairs)

    wide = partial(graphs.layered, 24, 3)
    serial, three, eight = builds(wide, 1), builds(wide, 3, overlap=False), builds(wide, 8)
    chains = [builds(lambda _: graphs.chain(4), number) for number in (1, 4)]

    def rows() -> Iterator[Row]:
        yield "24 features, 3 deep, 8 lanes, against 1", "6x", gain(serial, eight)
        yield "The same, against 3 lanes with no overlap", "2x", gain(three, eight)
        yield "A chain of 4, against 1 lane", "1.3x", gain(*chains)

    return rows


def graphs_at_random(start: Start, seeds: range) -> Callable[[], Iterator[Row]]:
    drawn = {seed: graphs.tangled(12, seed) for seed in seeds}
    runs = {seed: start(_build, graph, Waits(seed), 4, watch=True) for seed, graph in drawn.items()}

    def rows() -> Iterator[Row]:
        done = {seed: run.result() for seed, run in runs.items()}
        ratios = (each.building / graphs.critical_path(drawn[seed], each.spent) for seed, each in done.items())
        idle = sum(each.idle for each in done.values())
        yield "Random graphs of 12, 4 lanes: a lane idle while work is ready", "never", f"{idle:.0f} s"
        yield "The same: time over the critical path", "", ", ".join(f"{ratio:.2f}" for ratio in ratios)

    return rows


def scale(start: Start, _: range) -> Callable[[], Iterator[Row]]:
    sizes = [(500, 10_000), (500, 0), (10, 10_000), (10, 1000), (10, 0), (5, 0)]
    runs = {size: start(measure_scale, *size) for size in sizes}

    def rows() -> Iterator[Row]:
        done = {size: run.result() for size, run in runs.items()}
        for (features, files), each in sorted(done.items())[1:]:
            real, cpu = (1000 * part / each.outcome.checkpoints for part in (each.outcome.real, each.outcome.cpu))
            more = f", {files:,} more files and tests" if files else ""
            figure = f"{real:.0f} ms (processor {cpu:.0f}); {each.megabytes:.0f} MB"
            target = "linear; 300 MB" if files else "150 ms"
            yield f"Engine time per checkpoint, {features} features{more}", target, figure
        small, large = (done[features, 0].outcome.sizes for features in (5, 500))
        growth = max(large[key] / size for key, size in small.items())
        yield "An order's size at 500 features against 5, at most", "1.1x", f"{growth:.2f}x"
        reports = ", ".join(f"{1000 * time_report(tests):.0f} ms" for tests in (1000, 10_000))
        yield "Reading a report of 1,000 and of 10,000 tests", "linear", reports

    return rows


def orders(*_: object) -> Callable[[], Iterator[Row]]:
    """Not simulated: the orders that the example's real model was given."""
    sizes = defaultdict(list)
    for path in sorted(RECORDING.glob("[!_]*/*/call.json")):
        sizes[path.parent.parent.name].append(json.loads(path.read_text())["bytes"] / 1000)

    def rows() -> Iterator[Row]:
        every = [size for each in sizes.values() for size in each]
        yield "A recorded order: median, largest", "16 kB, 40 kB", f"{median(every):.0f} kB, {max(every):.0f} kB"
        for feature, each in sizes.items():
            yield f"Orders for {feature}", "", f"{len(each)}, {sum(each):.0f} kB in all"

    return rows


def contracts(start: Start, _: range) -> Callable[[], Iterator[Row]]:
    runs = {kind: start(time_contracts, kind, 500) for kind in FORMATS}

    def rows() -> Iterator[Row]:
        for kind, run in runs.items():
            for work, times in run.result().items():
                figures = ", ".join(f"{1000 * seconds:.0f} ms" for seconds in times)
                yield f"{work}, {kind}, 500 features: the first time, and again", "", figures

    return rows


def print_commands(projects: list[int | Path]) -> None:
    """One project at a time, with nothing else running."""
    done = [_in_new_folder(time_commands, project) for project in projects]
    columns = (f"{each.features} features, {each.spec_bytes // 1000} kB" for each in done)
    print(f"| `hora` (processor time in brackets) | {' | '.join(columns)} |\n|---|{'---|' * len(done)}")
    for name in done[0].commands:
        times = (each.commands[name] for each in done)
        cells = (t if isinstance(t, str) else f"{1000 * t[0]:.0f} ms ({1000 * t[1]:.0f})" for t in times)
        print(f"| {name} | {' | '.join(cells)} |")


PARTS = {"scale": scale, "lanes": lanes, "graphs": graphs_at_random, "orders": orders, "contracts": contracts}


def print_parts(names: list[str], seeds: range, jobs: int) -> None:
    print("A SIMULATION: workers and gates only wait. Git, the records, the queue and the scheduler are real.\n")
    print("| Measure | Target | Figure |\n|---|---|---|", flush=True)
    with ProcessPoolExecutor(jobs, max_tasks_per_child=1) as pool:
        for rows in [PARTS[name](partial(pool.submit, _in_new_folder), seeds) for name in names]:
            for row in rows():
                print(f"| {' | '.join(row)} |", flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*PARTS, "commands"], default=[*PARTS, "commands"])
    parser.add_argument("--project", type=Path, metavar="DIR", help="time only the commands, on a copy of this project")
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--seeds", type=int, default=2, help="how many")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at once")
    given, started = parser.parse_args(), time.monotonic()
    seeds = range(given.seed, given.seed + given.seeds)
    if given.project and not all((given.project / name).is_dir() for name in ("specs", ".hora")):
        parser.error(f"{given.project} is not a Hora project: it needs specs/ and .hora/")
    if not given.project and (names := [name for name in given.only if name in PARTS]):
        print_parts(names, seeds, given.jobs)
    if given.project or "commands" in given.only:
        print_commands([given.project.resolve()] if given.project else [10, 500])
    print(
        f"\nSeeds {list(seeds)}; {time.monotonic() - started:.0f} s on {os.cpu_count()} cores at a load of "
        f"{os.getloadavg()[1]:.1f}; Python {platform.python_version()}."
    )
