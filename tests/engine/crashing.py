"""Kills a four-lane build with SIGKILL and restarts it, until it is done.

    python -m engine.crashing SEED STRIDE KILLS

Each run is the real command line in a fork of this process, which saves the time of the imports. It dies after a
random number of changes, at most STRIDE, either on the spot or a random moment later. It also dies whenever a landing
has moved one repository. This process adopts all that a run leaves behind, and prints what it saw as JSON.
"""

import ctypes
import json
import os
import random
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

from fixture.agent import Script, ScriptedAgent

from hora.cli import running  # noqa: F401
from hora.cli.main import main
from hora.flow import conductor
from hora.flow.standing import Standing
from hora.records.store import Store
from hora.repos.git import Repo

_SET_CHILD_SUBREAPER = 36


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def _arm(changes, delay, log):
    """A change is a record or a reply that the engine writes, a branch that it moves, or an order that it gives."""
    left = iter(range(changes, -(10**9), -1))

    def changed():
        if next(left) == 1:
            threading.Timer(delay, _die).start() if delay else _die()

    def note(line):
        with log.open("a") as stream:
            print(line, file=stream)

    def replace(path, target, real=Path.replace):
        real(path, target)
        # Every run writes the rest of the cache anew, so counting that would keep a build on one spot.
        if "cache" not in target.parts or target.parent.name == "replies" or target.name == "claim.json":
            changed()

    def git(repo, *args, real=Repo.run, **options):
        if landing := args[:2] == ("merge", "--ff-only") and changes:
            note(f"landed {repo.path.name}")  # Beforehand, since git finishes even if the timer strikes.
        done = real(repo, *args, **options)
        if landing:
            _die()
        if args[0] == "commit" or (args[0] == "update-ref" and args[-1] != args[-2]):
            changed()
        return done

    agent = ScriptedAgent(Path.cwd())
    agent.scripts["*"] = Script(do=lambda order: (note(f"order {order.key}"), changed()))
    Path.replace, Repo.run, conductor.EditorAgent = replace, git, lambda _: agent


def _run(changes, delay, log):
    log.write_text("")
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    code = 1
    try:
        os.dup2(os.open(log.with_name("output"), os.O_WRONLY | os.O_CREAT | os.O_APPEND), 1)
        _arm(changes, delay, log)
        sys.argv = ["hora", "--agent=editor", "--lanes=4", "--unattended"]
        main()
    except SystemExit as end:
        code = end.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


def _passed():
    """Reading them also shows that the records are whole."""
    standing = Standing.read(Store(Path.cwd()))
    states = (state for name in standing.features for state in standing.states(name).items())
    return [f"{step.feature}/{step.slug}-" for step, state in states if state == "passed"]


def _strays():
    limit = time.monotonic() + 10
    with suppress(ChildProcessError):
        while time.monotonic() < limit:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                time.sleep(0.02)
        children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
        return [Path(f"/proc/{child}/cmdline").read_text() for child in children]
    return []


def crash(seed, stride, kills):
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    chance, log, runs = random.Random(seed), Path.cwd().with_name("run"), []
    while not runs or runs[-1]["code"] == -signal.SIGKILL:
        changes = chance.randint(1, stride) if len(runs) < kills else 0
        passed = _passed()
        code = _run(changes, chance.choice([0, chance.uniform(0, 0.3)]), log)
        lines = [line.split() for line in log.read_text().splitlines()]
        seen = {kind: [name for each, name in lines if each == kind] for kind in ("order", "landed")}
        runs.append({"passed before": passed, "code": code, **seen})
    return {"runs": runs, "strays": _strays()}


if __name__ == "__main__":
    print(json.dumps(crash(*map(int, sys.argv[1:]))))
