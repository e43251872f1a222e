"""Running a handbook's commands and services, each with a deadline and in a process group of its own."""

import os
import random
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from hora.base.text import trimmed
from hora.stack.handbook import TOOLS, Origin

COMMAND_SECONDS = 900
BOOT_SECONDS = 60
_KEPT_BYTES = 200_000
_running: set[int] = set()
_ports: set[int] = set()
_ports_lock = threading.Lock()


@dataclass(frozen=True)
class Checkout:
    name: str
    path: Path
    origin: Origin

    @property
    def tools(self) -> Path:
        """Outside the repository, for helper files and for what `install` puts there. It outlives a reset."""
        return self.path.parent / TOOLS / self.name


class CommandFailed(Exception):
    def __init__(self, checkout: Checkout, command: str, what: str, output: str, code: int | None = None) -> None:
        super().__init__(f"`{command}` of {checkout.name} {what}:\n{trimmed(output, 5000)}")
        self.code = code


class Process:
    """Keeps the start and the end of its output, however much there is."""

    def __init__(self, checkout: Checkout, command: str, env: Mapping[str, str]) -> None:
        self.checkout, self.command = checkout, command
        self._head, self._tail = bytearray(), bytearray()
        self._popen = subprocess.Popen(
            ["sh", "-c", checkout.origin.commands[command]],
            cwd=checkout.path,
            env={**os.environ, "NO_COLOR": "1", "CI": "1", "HORA_TOOLS": str(checkout.tools), **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        _running.add(self._popen.pid)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        assert self._popen.stdout
        with self._popen.stdout as stream:
            while chunk := os.read(stream.fileno(), 65536):
                (self._head if len(self._head) < _KEPT_BYTES else self._tail).extend(chunk)
                del self._tail[:-_KEPT_BYTES]

    @property
    def output(self) -> str:
        return bytes(self._head + self._tail).decode(errors="replace")

    @property
    def code(self) -> int | None:
        return self._popen.poll()

    def wait(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(seconds)
        return self.code is not None

    def end(self) -> None:
        _kill(self._popen.pid)
        self._popen.wait()
        self._reader.join(1)

    def failure(self, what: str) -> CommandFailed:
        code = self.code
        self.end()
        return CommandFailed(self.checkout, self.command, what, self.output, code)


def _kill(group: int) -> None:
    if group in _running:
        _running.discard(group)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)


def end_all() -> None:
    for group in list(_running):
        _kill(group)


def run(checkout: Checkout, command: str, env: Mapping[str, str], *, check: bool = True) -> Process:
    process = Process(checkout, command, env)
    if not process.wait(COMMAND_SECONDS):
        raise process.failure(f"did not finish in {COMMAND_SECONDS} seconds")
    if process.code and (check or process.code == 127):
        raise process.failure(f"exited with {process.code}")
    process.end()
    return process


def produce(checkout: Checkout, command: str, env: Mapping[str, str]) -> tuple[bytes, Process]:
    """What the command wrote to `$HORA_OUT`. The place is new each time, so no earlier report can stand in."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "report"
        process = run(checkout, command, {**env, "HORA_OUT": str(out)}, check=False)
        if not out.is_file():
            raise process.failure(f"exited with {process.code} and wrote no report to $HORA_OUT")
        return out.read_bytes(), process


def free_port() -> int:
    """From below the range that the kernel hands out, or any connection could take it before the service binds."""
    with _ports_lock:
        while True:
            if (port := random.randrange(20_000, 32_000)) not in _ports:
                with suppress(OSError):
                    socket.create_server(("127.0.0.1", port)).close()
                    _ports.add(port)
                    return port


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _answers(port: int, path: str) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", path)
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()


@contextmanager
def background(checkout: Checkout, command: str, env: Mapping[str, str]) -> Iterator[Process]:
    process = Process(checkout, command, env)
    try:
        yield process
        if process.code is not None:
            raise process.failure(f"stopped with {process.code} while it was in use")
    finally:
        process.end()


@contextmanager
def service(checkout: Checkout, command: str, env: Mapping[str, str], port: int = 0) -> Iterator[tuple[str, Process]]:
    """Yields the service's address once it answers."""
    port, ready = port or free_port(), checkout.origin.ready
    with background(checkout, command, {**env, "HORA_PORT": str(port)}) as process:
        deadline = time.monotonic() + BOOT_SECONDS
        while not _answers(port, ready):
            if process.wait(0.03):
                raise process.failure(f"exited with {process.code} before it answered GET {ready}")
            if time.monotonic() > deadline:
                raise process.failure(f"did not answer GET {ready} with 200 in {BOOT_SECONDS} seconds")
        yield f"http://127.0.0.1:{port}", process
