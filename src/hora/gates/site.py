"""Where gates run: the checkouts of one set of commits, and the services that can be started from them."""

import json
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from hora.base.text import trimmed
from hora.gates.api.endpoint import Document
from hora.gates.api.proxy import Traffic, watch
from hora.gates.verdict import ITEM_ID, Fault, Promise, Scope, refuse
from hora.repos.git import Repo
from hora.stack import databases, processes
from hora.stack.databases import Named
from hora.stack.processes import Checkout

T = TypeVar("T")
Env = Mapping[str, str]


@dataclass(frozen=True)
class Api:
    traffic: Traffic
    env: Env  # What a command needs to reach it.


class Site:
    def __init__(self, scope: Scope, bench: Path, scratch: Path, browser: str, server: Named | None = None) -> None:
        self.scope, self.scratch, self.browser, self._named = scope, scratch, browser, server
        self._open = ExitStack()
        self._database: databases.Server | None = None
        self._database_lock = threading.Lock()
        self.output = bench / "output"  # Kept after the run.
        self.checkouts = {name: Checkout(name, bench / name, origin) for name, origin in scope.origins.items()}
        self.facts: dict[tuple[str, str], Any] = {}
        self._results: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}
        self.env = {"HORA_CONTRACT": self.write(scope.contract), "HORA_BROWSER": browser}
        if self.backend and (roles := self.manifest_files(self.backend, "roles")):
            self.env["HORA_ROLES"] = str(roles[0])

    def close(self) -> None:
        self._open.close()

    @property
    def backend(self) -> Checkout | None:
        return next((each for each in self.checkouts.values() if each.origin.kind == "backend"), None)

    @property
    def own(self) -> Promise:
        assert self.scope.own, "only gates of the whole product run without a feature"
        return self.scope.own

    @property
    def promises(self) -> list[Promise]:
        return [*(self.scope.landed if self.scope.whole else ()), *filter(None, [self.scope.own])]

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """Gates that run side by side share what they both need, and its failure too."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._results:
                try:
                    self._results[key] = work()
                except (Fault, processes.CommandFailed) as error:
                    self._results[key] = error
        result: T = self._results[key]
        if isinstance(result, Exception):
            raise result
        return result

    def forget(self) -> None:
        """For when a checkout has changed, so that nothing made from the old files is used."""
        self._results.clear()

    def tracked(self, checkout: Checkout) -> list[str]:
        """The checkout's files, without those that were installed."""
        folder, origin, files = checkout.path, checkout.origin, []
        for parent, folders, names in os.walk(folder):
            above = Path(parent).relative_to(folder)
            folders[:] = [n for n in folders if n != ".git" and not origin.holds(f"{above / n}/", "installed")]
            files += [(above / name).as_posix() for name in names]
        return files

    def sources(self, checkout: Checkout) -> Iterator[tuple[str, str]]:
        """The path and text of each file but prose, without what a build beside this gate is writing."""
        listed = Repo(checkout.path).run("ls-files", "-z", "--cached", "--others", "--exclude-standard").stdout
        for name in filter(None, listed.split("\0")):
            path = checkout.path / name
            if path.suffix != ".md" and path.is_file() and not checkout.origin.holds(name, "installed"):
                yield name, path.read_text(encoding="utf-8", errors="replace")

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def write(self, document: Document) -> str:
        path = self.folder() / "contract.json"
        path.write_text(json.dumps(document), encoding="utf-8")
        return str(path)

    def manifest_files(self, checkout: Checkout, kind: Any) -> list[Path]:
        pattern = checkout.origin.manifests.get(kind)
        return sorted(checkout.path.glob(pattern)) if pattern else []

    def manifests(self, checkout: Checkout, kind: str, shape: type[T]) -> list[T]:
        from pydantic import TypeAdapter, ValidationError

        from hora.stack.handbook import explain

        found = []
        for path in self.manifest_files(checkout, kind):
            try:
                found.append(TypeAdapter(shape).validate_json(path.read_bytes()))
            except ValidationError as error:
                raise Fault(f"{path.relative_to(checkout.path)} is not a {kind} manifest:\n{explain(error)}") from None
        return found

    def _server(self) -> databases.Server | None:
        """Started when it is first needed."""
        with self._database_lock:
            if not self._database and self.backend and self.backend.origin.database:
                self._database = self._open.enter_context(databases.serving(self.backend, self._named, self.folder()))
        return self._database

    def no_data(self) -> Env:
        return self.env | {"HORA_DATA": str(self.folder())}

    def empty_data(self) -> Env:
        return {**self.no_data(), **(server.create() if (server := self._server()) else {})}

    def copy_data(self, source: Path) -> Env:
        env = self.empty_data()
        shutil.copytree(source, env["HORA_DATA"], dirs_exist_ok=True)
        if server := self._server():
            server.run("load", env)
        return env

    def seeded(self, backend: Checkout) -> Path:
        def seed() -> Path:
            env = self.empty_data()
            for command in ("migrate", "seed"):
                if command in backend.origin.commands:
                    processes.run(backend, command, env)
            if server := self._server():
                server.run("save", env)
            return Path(env["HORA_DATA"])

        return self.once("seeded", seed)

    @contextmanager
    def api(self, backend: Checkout, command: str, env: Env) -> Iterator[Api]:
        origin = backend.origin
        with (
            processes.service(backend, command, env) as (url, process),
            watch(url, self.scope.contract, origin.ready, origin.graphql, partial=bool(origin.adopted)) as traffic,
        ):
            yield Api(traffic, {**env, "HORA_API_URL": traffic.url})
            crashed = any(call.status >= 500 for call in traffic.calls)
            log = [f"The server's output:\n{trimmed(process.output[-4000:], 4000)}"] if crashed else []
            refuse([*traffic.misfits, *(log if traffic.misfits else [])])

    @property
    def _has_jobs(self) -> bool:
        """A feature that was reopened promises nothing meanwhile, but the tests that it landed with must still pass."""
        tests = (name for names in self.scope.accepted_tests.values() for name in names)
        promised = any(promise.feature.jobs for promise in (*self.scope.landed, *self.promises))
        return promised or any(item.startswith("job_") for name in tests for item in ITEM_ID.findall(name))

    @contextmanager
    def live(self, *, worker: bool = True) -> Iterator[Api]:
        """The real server, on a freshly seeded database of its own."""
        if not self.backend:
            yield Api(Traffic(), self.env)
            return
        env = self.copy_data(self.seeded(self.backend))
        with ExitStack() as stack:
            if worker and self._has_jobs and "worker" in self.backend.origin.commands:
                stack.enter_context(processes.background(self.backend, "worker", env))
            yield stack.enter_context(self.api(self.backend, "serve", env))

    @contextmanager
    def stub(self) -> Iterator[Api]:
        env = {**self.no_data(), "HORA_STUB": self.env["HORA_CONTRACT"]}
        if not self.backend:
            yield Api(Traffic(), env)
            return
        with self.api(self.backend, "stub", env) if "stub" in self.backend.origin.commands else self.live() as api:
            yield api

    def build(self, frontend: Checkout) -> None:
        if "build" in frontend.origin.commands:
            processes.run(frontend, "build", self.env)

    @contextmanager
    def app(self, frontend: Checkout, api: Api) -> Iterator[Env]:
        self.once(("build", frontend.name), lambda: self.build(frontend))
        with processes.service(frontend, "serve", api.env) as (url, _):
            yield {**api.env, "HORA_APP_URL": url}


Gate = Callable[[Site, Checkout], str]  # Returns its evidence, or raises a Fault.
