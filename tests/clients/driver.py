"""Gives an agent one order, inside the isolation, and prints how it ended as JSON. With no order, probes logins."""

import asyncio
import json
import os
import signal
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

from clients.homes import configure_clients

from hora.agents import patience
from hora.agents.choice import Choice
from hora.agents.order import Order, WorkerFailed
from hora.base.errors import HoraError
from hora.stack import sandbox


def descendants(pid):
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            yield child
            yield from descendants(child)


def program(pid):
    """Nothing if it has ended, as the command's `touch` may have."""
    with suppress(FileNotFoundError):
        return Path(f"/proc/{pid}/exe").readlink().name


async def interrupt(work, how, bench):
    """Strikes once the worker's command has made the file `started`."""
    while not (bench / "started").exists():
        await asyncio.sleep(0.02)
    processes = list(descendants(os.getpid()))
    (bench / "processes.json").write_text(json.dumps(processes))
    if how == "cancel":
        work.cancel()
    elif how == "kill parent":
        os.kill(os.getpid(), signal.SIGKILL)
    else:
        os.kill(next(pid for pid in processes if program(pid) in ("claude", "codex", "node")), signal.SIGKILL)


def skip_waits():
    """Gives the wait for a usage limit a clock that jumps, and returns it."""
    skipped = []

    async def sleep(seconds):
        skipped.append(seconds)

    patience.asyncio = SimpleNamespace(sleep=sleep)
    patience.time = SimpleNamespace(time=lambda: time.time() + sum(skipped))
    return patience.time


async def main(plan):
    fields, charged, told = plan["order"], [], []
    clock = skip_waits()
    agent = Choice(**plan["choice"]).build(None, None, told.append)
    paths = {name: Path(fields[name]) for name in ("folder", "bench")}
    order = Order(**fields | paths | {"readable": tuple(map(Path, fields["readable"]))}, charge=charged.append)
    if not plan["sandbox"]:
        sandbox.available = lambda: False
    work = asyncio.create_task(agent.run(order))
    striker = plan["interrupt"] and asyncio.create_task(interrupt(work, plan["interrupt"], order.bench))
    try:
        ending = asdict(await work)
    except (HoraError, WorkerFailed, asyncio.CancelledError) as error:
        ending = {"error": type(error).__name__, "message": str(error)}
        if isinstance(error, WorkerFailed):
            ending["usage"] = asdict(error.usage)
    if striker:
        striker.cancel()
    ending["at"] = clock.time()
    print(json.dumps(ending | {"charged": [*map(asdict, charged)], "told": told}))


if __name__ == "__main__":
    plan = json.loads(Path(sys.argv[1]).read_text())
    configure_clients(plan["choice"])
    if plan["order"]:
        asyncio.run(main(plan))
    else:
        print(json.dumps(dict(Choice(**plan["choice"]).logins())))
