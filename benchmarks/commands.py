"""Every command that needs no model and no gate, run as a person runs it."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.scale import grown
from benchmarks.simulation import simulate
from benchmarks.stand_ins import Waits
from hora.agents.mailbox import Mailbox
from hora.agents.order import Order
from hora.base.text import one_line
from hora.flow.demo import RECORDING, is_demo
from hora.flow.last_status import keep_status
from hora.flow.standing import Standing
from hora.records.store import Store

RUNS = 3
# No settings of a given project are kept, so that its copy calls no model and notifies nobody.
_SETTINGS = 'agent = "replay"\nunconfined = true\n'


@dataclass
class Timings:
    features: int
    spec_bytes: int
    commands: dict[str, tuple[float, float] | str]  # By the clock and in processor time, or why there is no figure.


def _once(root: Path, *args: str, **variables: str) -> tuple[str, float, float]:
    """How it failed, if it did, and its times."""
    # An installed program has its bytecode, so the first run writes it, whatever this shell prefers.
    env, started = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables, time.monotonic()
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, *args], cwd=root, env=env, text=True, **streams) as process:
        said = one_line(process.stderr.read(), 120)
        _, status, usage = os.wait4(process.pid, 0)
    failure = f"exit {os.waitstatus_to_exitcode(status)}: {said}" if status else ""
    return failure, time.monotonic() - started, usage.ru_utime + usage.ru_stime


def _median(runs: list[tuple[str, float, float]]) -> tuple[float, float] | str:
    failures, walls, cpus = zip(*runs, strict=True)
    return next(filter(None, failures), "") or (median(walls), median(cpus))


def _timed(root: Path) -> Iterator[tuple[str, tuple[float, float] | str]]:
    """Those that change the project come last."""

    def hora(*args: str, **variables: str) -> tuple[float, float] | str:
        """`{n}` in an argument is the number of the run."""
        words = ([word.replace("{n}", str(n)) for word in args] for n in range(RUNS))
        return _median([_once(root, "-m", "hora", *each, **variables) for each in words])

    def completing(line: str) -> tuple[float, float] | str:
        return hora(_HORA_COMPLETE="bash_complete", COMP_WORDS=line, COMP_CWORD=str(line.count(" ")))

    store, (feature, *_) = Store(root), Standing.read(Store(root)).features
    yield "Bare Python", _median([_once(root, "-c", "") for _ in range(RUNS)])
    (store.cache / "status.json").unlink(missing_ok=True)
    yield "status, with nothing kept", hora("status")
    facts = keep_status(root)  # As the command line does when a run ends.
    for line in ("status", "status --json", "spec check", "spec show", "spec diff", "spec approve", "report"):
        yield line, hora(*line.split())
    yield "why FEATURE", hora("why", feature)
    for line in ("doctor", "pack list", "--help"):
        yield line, hora(*line.split())
    yield "Completing a command", completing("hora st")
    yield "Completing a feature", completing("hora why ")
    nothing = root.parent / "recording"
    (nothing / facts["version"]).mkdir(parents=True)
    idle = facts["sweep"]["accepted"] and hora("--agent=replay", f"--record={RECORDING if is_demo(root) else nothing}")
    yield "--agent replay, with nothing left to do", idle or "work is left"

    # This process stands in for an engine that has an order ready.
    with store.locked():
        mailbox = Mailbox(store.cache / "mailbox")
        mailbox.offer(Order("one", "one", "implementer", "One", "", "", {}, root, store.cache))
        yield "next, with an order ready", hora("next", "--again")
        mailbox.withdraw("")

    standing = Standing.read(Store(root))
    for n in range(RUNS):
        standing.task(feature).add_finding(f"Finding {n}", True, f"f_bench{n}")
    standing.task(feature).save()
    asked = [standing.questions.ask(f"Try {n}?", "", feature=feature, category="stuck") for n in range(RUNS)]
    yield "answer", _median([_once(root, "-m", "hora", "answer", question.id, "Yes") for question in asked])
    yield "waive", hora("waive", "f_bench{n}", "--reason", "Staff only")
    yield "feedback", hora("feedback", feature, "It is slow", *["--spec"] * facts["released"])


def time_commands(root: Path, project: int | Path) -> Timings:
    """On a finished project with this many features, or on a copy of this folder."""

    def left_out(folder: str, names: list[str]) -> list[str]:
        if Path(folder) == Store(project).cache:
            return [name for name in names if name != "screenshots"]
        return [name for name in names if name in ("node_modules", ".venv")]

    if isinstance(project, Path):
        shutil.copytree(project, root, ignore=left_out, ignore_dangling_symlinks=True)
        if any(link.is_file() for link in root.glob("**/.git")):
            raise SystemExit(f"{project} has a git worktree or submodule, which its copy would write to. Use a clone.")
    else:
        grown(root, project, 0, unbuilt=0)
        simulate(root, Waits(0), 4)
    (root / ".hora/settings.toml").write_text(_SETTINGS)
    spec = Standing.read(Store(root)).spec
    return Timings(len(spec.features), sum(len(each.text.encode()) for each in spec.sections), dict(_timed(root)))
