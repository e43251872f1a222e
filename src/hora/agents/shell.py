"""A worker's shell, started by Hora and not by the client.

A shell that the client starts shares its network and its login, and a second sandbox inside the first is
refused to root and on some distributions. This one runs beside the client, under the same profile as a gate.
"""

import asyncio
import shutil
from collections.abc import Sequence
from pathlib import Path

from hora.agents.order import Order
from hora.agents.tether import tethered
from hora.base.text import trimmed
from hora.stack import sandbox

DEFAULT_SECONDS = 600
_SHOWN_CHARACTERS = 20_000
_KEPT_BYTES = 100_000


class Shell:
    DESCRIPTION = (
        "Run a shell command for its output and exit code. Each call starts afresh in the working folder, "
        "with an empty /tmp and no network but its own 127.0.0.1. Background processes end with the call, so "
        "start a server and use it in one command. Long output is cut in the middle."
    )

    def __init__(self, order: Order, scratch: Path) -> None:
        self._order = order
        self._scratch = scratch
        self._calls: dict[Path, asyncio.Task[str]] = {}
        self._closed = False

    async def run(self, command: str, seconds: float = DEFAULT_SECONDS) -> str:
        """What the worker is told: the output, then how the command ended."""
        return await self.execute([shutil.which("bash") or "sh", "-c", command], seconds)  # Models write for bash.

    async def execute(self, argv: Sequence[str], seconds: float = DEFAULT_SECONDS, *, shown: Path | None = None) -> str:
        """`shown` is one more file that the command may read."""
        if self._closed:
            return "The order is over."
        lease = self._scratch / f"shell-{len(self._calls)}"
        lease.touch()
        call = self._calls[lease] = asyncio.create_task(self._execute(argv, lease, [shown] if shown else []))
        try:
            finished, _ = await asyncio.wait([call], timeout=seconds)
        finally:
            lease.unlink(missing_ok=True)
        output = await asyncio.shield(call)
        return output if finished else f"{output}\n[stopped after {seconds:g} seconds]"

    async def close(self) -> None:
        """Returns once no command is left to write to the bench."""
        self._closed = True
        for lease in self._calls:
            lease.unlink(missing_ok=True)
        await asyncio.gather(*self._calls.values(), return_exceptions=True)

    async def _execute(self, argv: Sequence[str], lease: Path, shown: Sequence[Path]) -> str:
        order = self._order
        writable, readable = [] if order.read_only else [order.bench], [order.bench, *order.readable, *shown]
        confined = sandbox.confine(argv, profile="gate", writable=writable, readable=readable)
        output = _Output()
        transport, _ = await asyncio.get_running_loop().subprocess_exec(
            lambda: output,
            *tethered(confined, lease),
            cwd=order.folder,
            env=sandbox.environment("gate") | {"NO_COLOR": "1", "PWD": str(order.folder)},
            stdin=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.STDOUT,
        )
        try:
            await output.exited.wait()
            # Without a sandbox, a process that left its group can hold the pipe open for ever.
            await asyncio.wait([output.drained], timeout=1)
            return f"{output.text()}\n[exit code {transport.get_returncode()}]".lstrip()
        finally:
            transport.close()


class _Output(asyncio.SubprocessProtocol):
    """Keeps the start and the end, so that endless output cannot fill the memory."""

    def __init__(self) -> None:
        self.exited = asyncio.Event()
        self.drained: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._kept = bytearray()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._kept += data
        if len(self._kept) > 2 * _KEPT_BYTES:
            del self._kept[_KEPT_BYTES:-_KEPT_BYTES]

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.drained.set_result(None)

    def process_exited(self) -> None:
        self.exited.set()

    def text(self) -> str:
        return trimmed(self._kept.decode(errors="replace"), _SHOWN_CHARACTERS)
