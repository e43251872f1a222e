"""One order's visit to a client that works through the toolbox: its folders, its deadline and its end."""

import asyncio
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from hora.agents.order import Order, Reply, Usage, WorkerFailed
from hora.agents.tether import tethered
from hora.agents.toolbox import Toolbox
from hora.stack import sandbox

_EXIT_SECONDS = 3


@dataclass(frozen=True)
class Visit:
    scratch: Path

    @classmethod
    def begin(cls, folder: str) -> "Visit":
        visit = cls(Path(folder).resolve())
        visit.room.mkdir()
        visit.lease.touch()
        return visit

    @property
    def room(self) -> Path:
        """The only folder that the client may write, apart from its login."""
        return self.scratch / "room"

    @property
    def lease(self) -> Path:
        return self.scratch / "lease"

    def confined(self, argv: Sequence[str], *, login: Sequence[Path], readable: Sequence[Path]) -> list[str]:
        writable = [self.room, *(path for path in login if path.exists())]
        return tethered(sandbox.confine(argv, profile="worker", writable=writable, readable=readable), self.lease)


class Talk(Protocol):
    def usage(self) -> Usage:
        """So far."""
        ...

    async def report(self) -> Any: ...


async def attend(order: Order, deadline: float, begin: Callable[[Visit, Toolbox], Talk]) -> Reply:
    """However it ends, the client and its commands have ended too."""
    with tempfile.TemporaryDirectory(prefix="hora-", ignore_cleanup_errors=True) as folder:
        visit = Visit.begin(folder)
        toolbox = Toolbox(order, visit.scratch)
        talk = begin(visit, toolbox)
        work = asyncio.create_task(talk.report())
        work.add_done_callback(lambda done: done.cancelled() or done.exception())  # Being ended is no news.
        try:
            in_time, _ = await asyncio.wait([work], timeout=deadline)
        finally:
            visit.lease.unlink(missing_ok=True)
            await toolbox.close()
            await asyncio.wait([work], timeout=_EXIT_SECONDS)
            work.cancel()
    if not in_time:
        raise WorkerFailed(f"The worker did not finish within {deadline:g} seconds.", talk.usage())
    try:
        return Reply(work.result(), talk.usage())
    except WorkerFailed as failure:
        raise WorkerFailed(str(failure), talk.usage()) from None
