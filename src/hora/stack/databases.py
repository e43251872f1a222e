"""Database servers, for a backend whose spec declares one. Without one, its data is just the folder `$HORA_DATA`."""

import os
import re
import secrets
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from hora.base.errors import HoraError
from hora.stack import processes, sandbox, tunnel
from hora.stack.handbook import Database, Origin, read_toml
from hora.stack.processes import Checkout

NAMED = "HORA_DATABASE_SERVER"


def with_database(root: Path, origin: Origin, middleware: Sequence[tuple[str, str]]) -> Origin:
    """The origin with the first of its databases that a row of the spec's middleware names.

    Adopted code has made its choice already, and needs its server before there is a spec.
    """
    from hora.stack.packs import find_pack

    for source in origin.databases:
        pack = source.removeprefix("pack:")
        database = read_toml(find_pack(pack).folder / "database.toml" if pack != source else root / source, Database)
        declared = (re.search(database.declared, one) or re.match(database.declared, two) for one, two in middleware)
        if origin.adopted or any(declared):
            commands = {f"database {name}": f"{database.before}\n{text}" for name, text in database.commands.items()}
            return replace(origin, database=database, commands=origin.commands | commands)
    return origin


def programs_found(origin: Origin) -> str:
    """What this machine's programs say of their version, or nothing if they are missing."""
    argv = ["sh", "-c", origin.commands[f"database has_{'client' if os.environ.get(NAMED) else 'server'}"]]
    done = subprocess.run(argv, env=sandbox.environment("gate"), capture_output=True, text=True)
    return "" if done.returncode else done.stdout.partition("\n")[0]


@dataclass(frozen=True)
class Named:
    """A server that the person names. Gates have no network, so they reach it through a socket file."""

    url: str
    door: Path


def named_server(origins: Mapping[str, Origin]) -> Named | None:
    database = next((origin.database for origin in origins.values() if origin.database), None)
    if not database or not (url := os.environ.get(NAMED)):
        return None
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port or database.port
    except ValueError:
        host = None
    if not host:
        raise HoraError(f"{NAMED} must be a URL with a host, such as {database.address.format(port=database.port)}.")
    return Named(url, tunnel.door_to(host, port))


class Server:
    """Makes databases, and drops them with `cleanup`."""

    def __init__(self, backend: Checkout, url: str, cleanup: ExitStack | None) -> None:
        self._backend, self._url, self._cleanup = backend, url, cleanup

    def run(self, command: str, env: Mapping[str, str]) -> None:
        try:
            processes.run(self._backend, f"database {command}", {**env, "HORA_SERVER": self._url})
        except processes.CommandFailed as failure:
            raise OSError(str(failure)) from None  # No worker can mend it.

    def create(self) -> dict[str, str]:
        env = {"HORA_DATABASE": (name := f"hora_{secrets.token_hex(8)}")}
        self.run("create", env)
        if self._cleanup:
            self._cleanup.callback(self.run, "drop", env)
        return {"DATABASE_URL": urlsplit(self._url)._replace(path=f"/{name}").geturl()}


@contextmanager
def serving(backend: Checkout, named: Named | None, folder: Path) -> Iterator[Server]:
    assert backend.origin.database
    port = processes.free_port()
    with ExitStack() as stack:
        if named:
            stack.enter_context(tunnel.port_to(named.door, port))
            parts = urlsplit(named.url)
            login, at, _ = parts.netloc.rpartition("@")
            yield Server(backend, parts._replace(netloc=f"{login}{at}127.0.0.1:{port}").geturl(), stack)
            return
        url, deadline = backend.origin.database.address.format(port=port), time.monotonic() + processes.BOOT_SECONDS
        process = processes.Process(backend, "database serve", {"HORA_DATA": str(folder), "HORA_PORT": str(port)})
        stack.callback(process.end)
        while not (
            processes.listens(port)
            and not processes.run(backend, "database ready", {"HORA_SERVER": url}, check=False).code
        ):
            if process.wait(0.03) or time.monotonic() > deadline:
                raise OSError(str(process.failure("did not start")))
        yield Server(backend, url, None)
