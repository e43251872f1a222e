"""One way out of a sandbox that has no network: a socket file outside, and a loopback port inside that leads to it."""

import atexit
import shutil
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path


def _start(work: Callable[..., None], *args: object) -> None:
    threading.Thread(target=work, args=args, daemon=True).start()


def _pour(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(65536):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


def _relay(listener: socket.socket, connect: Callable[[], socket.socket]) -> None:
    def join(near: socket.socket) -> None:
        with suppress(OSError), near, connect() as far:
            _start(_pour, far, near)
            _pour(near, far)

    with suppress(OSError):
        while True:
            _start(join, listener.accept()[0])


@cache
def door_to(host: str, port: int) -> Path:
    """A socket file that leads to the host, for as long as this process lives."""
    folder = Path(tempfile.mkdtemp(prefix="hora-door-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    listener = socket.create_server(str(folder / "socket"), family=socket.AF_UNIX)
    _start(_relay, listener, lambda: socket.create_connection((host, port)))
    return folder / "socket"


@contextmanager
def port_to(door: Path, port: int) -> Iterator[None]:
    def connect() -> socket.socket:
        far = socket.socket(socket.AF_UNIX)
        far.connect(str(door))
        return far

    with socket.create_server(("127.0.0.1", port)) as listener:
        _start(_relay, listener, connect)
        yield
