"""The engine's side of running gates: a few benches, each reset to the commits under test."""

import asyncio
import json
import os
import shlex
import shutil
import signal
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from importlib.util import cache_from_source, find_spec
from pathlib import Path

from pydantic_core import to_json  # Four times as fast as `json`, on a contract that holds every feature.

from hora.base.errors import NeedsPerson
from hora.base.files import write_text
from hora.base.text import digest, trimmed
from hora.gates.packing import Packer
from hora.gates.runner import Check, Job
from hora.gates.verdict import Fault, Scope, Verdict
from hora.repos.bench import Bench
from hora.repos.git import Repo
from hora.stack import sandbox
from hora.stack.browser import find_browser
from hora.stack.databases import named_server
from hora.stack.handbook import TOOLS, Origin
from hora.stack.processes import COMMAND_SECONDS, Checkout

_RUNNER = (sys.executable, "-P", "-c", "from hora.gates.runner import main; main()")
_JOB_SECONDS = 4 * COMMAND_SECONDS


async def _execute(
    argv: Sequence[str], folder: Path, env: Mapping[str, str], log: Path, seconds: float, stdin: bytes = b""
) -> int | None:
    """The exit code, or nothing if the deadline passed. The whole process group has ended either way."""
    log.parent.mkdir(parents=True, exist_ok=True)
    out = log.open("wb")
    starting = asyncio.ensure_future(
        asyncio.create_subprocess_exec(
            *argv, cwd=folder, env=env, stdin=asyncio.subprocess.PIPE, stdout=out, stderr=out, start_new_session=True
        )
    )
    try:
        process = await asyncio.shield(starting)  # A start that is cancelled half-way waits for its pipe for ever.
        assert process.stdin
        process.stdin.write(stdin) if stdin else process.stdin.close()
        return await asyncio.wait_for(process.wait(), seconds)
    except TimeoutError:
        return None
    finally:
        with out:
            process = await starting
        assert process.stdin
        process.stdin.close()
        for number in (signal.SIGTERM, signal.SIGKILL):  # The first lets the runner end its services.
            with suppress(ProcessLookupError, PermissionError, TimeoutError):
                os.killpg(process.pid, number)
                await asyncio.wait_for(process.wait(), 2)


def _tail(log: Path) -> str:
    with log.open("rb") as stream:
        stream.seek(max(0, log.stat().st_size - 100_000))
        return trimmed(stream.read().decode(errors="replace"), 4000)


def _runner_is_compiled() -> bool:
    """Some installers write no bytecode, and in the sandbox the runner cannot, so it would compile at every start."""
    sources = (spec.origin for name in ("httpx", "playwright") if (spec := find_spec(name)) and spec.origin)
    return all(Path(cache_from_source(path)).exists() or not os.access(Path(path).parent, os.W_OK) for path in sources)


async def _compile_runner(bench: Bench) -> None:
    imports = "import jsonschema, httpcore, hora.gates.runner, hora.gates.screens, hora.gates.odd_requests"
    argv, log = [sys.executable, "-P", "-c", imports], bench.notes / "compile.log"
    await _execute(argv, bench.notes, sandbox.environment("gate"), log, COMMAND_SECONDS)


def _lay_helpers(checkout: Checkout) -> None:
    """Afresh each time, since the code under test can write there."""
    home = checkout.path.parent.resolve() / checkout.tools.relative_to(checkout.path.parent)
    for path in (home / "_", *(home / name for name in checkout.origin.helpers)):
        for link in (folder for folder in reversed(path.parents) if folder.is_symlink()):
            link.unlink()  # The engine is not in the sandbox, and must not be led out of the bench.
        path.parent.mkdir(parents=True, exist_ok=True)
    for name, text in checkout.origin.helpers.items():
        write_text(home / name, text)


class PackageRefused(Exception):
    def __init__(self, package: str, fault: Fault) -> None:
        super().__init__(str(fault))
        self.package = package


class Lab:
    def __init__(self, folder: Path, repos: Mapping[str, Repo], origins: Mapping[str, Origin], size: int) -> None:
        self.repos, self.origins = repos, origins
        self._packer = Packer()
        self._free: asyncio.LifoQueue[Bench] = asyncio.LifoQueue()
        for number in range(size, 0, -1):
            self._free.put_nowait(Bench(folder / str(number)))

    @asynccontextmanager
    async def bench(self, commits: Mapping[str, str]) -> AsyncIterator[Bench]:
        bench = await self._free.get()
        try:
            self.reset(bench, commits)
            await self.install(bench, commits)
            yield bench
        finally:
            self._free.put_nowait(bench)

    def reset(self, bench: Bench, commits: Mapping[str, str]) -> None:
        bench.path.mkdir(parents=True, exist_ok=True)
        bench.clear_scratch([*self.repos, TOOLS])
        for name, commit in commits.items():
            origin = self.origins[name]
            installed = origin.paths.get("installed", ())
            bench.check_out(name, self.repos[name], commit, installed, installed if origin.adopted else ())
            _lay_helpers(Checkout(name, bench.path / name, origin))

    async def install(self, bench: Bench, commits: Mapping[str, str]) -> None:
        installs = [self._install(bench, name, commit) for name, commit in commits.items()]
        installs += [_compile_runner(bench)] if commits and not _runner_is_compiled() else []
        for outcome in await asyncio.gather(*installs, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome

    async def _install(self, bench: Bench, name: str, commit: str) -> None:
        origin, files = self.origins[name], self.repos[name].files(commit)
        locked = (f"{path} {blob}" for path, blob in files.items() if origin.holds(path, "dependencies"))
        wanted = digest(origin.commands["install"], str(bench.path), *locked, *origin.helpers.values())
        marker = bench.notes / f"{name}.installed"
        if marker.exists() and marker.read_text(encoding="utf-8") == wanted:
            return
        marker.unlink(missing_ok=True)
        try:
            await self.command(bench, name, "install", "install", {})
        except Fault as fault:
            raise NeedsPerson(f"{fault}\nCheck the network and the tools, then run `hora` again.") from None
        write_text(marker, wanted)

    async def command(
        self, bench: Bench, name: str, command: str, profile: sandbox.Profile, env: Mapping[str, str]
    ) -> None:
        if command not in self.origins[name].commands:
            raise Fault(f"The handbook has no `{command}` command for {name}.")
        shell = ["sh", "-c", self.origins[name].commands[command]]
        argv, log = (sandbox.confine(shell, profile=profile, writable=[bench.path]), bench.notes / f"{name}.log")
        env = {"HORA_TOOLS": str(Checkout(name, bench.path / name, self.origins[name]).tools), **env}
        code = await _execute(argv, bench.path / name, sandbox.environment(profile) | dict(env), log, COMMAND_SECONDS)
        if code != 0:
            how = "did not finish in time" if code is None else f"exited with {code}"
            raise Fault(f"`{command}` of {name} {how}:\n{_tail(log)}")

    async def add_packages(self, name: str, commit: str, packages: Sequence[str]) -> str:
        """The commit's tree after `add_dependency` has run for each package."""
        async with self.bench({name: commit}) as bench:
            (bench.notes / f"{name}.installed").unlink()  # The command may install too.
            for package in packages:
                try:
                    await self.command(bench, name, "add_dependency", "install", {"HORA_PACKAGE": package})
                except Fault as fault:
                    raise PackageRefused(package, fault) from None
            return bench.snapshot(name, self.repos[name])

    async def regenerate(self, bench: Bench, name: str, scope: Scope) -> str:
        """The tree with its generated files up to date."""
        if "regenerate" in self.origins[name].commands:
            write_text(contract := bench.path / "contract.json", to_json(scope.contract).decode())
            await self.command(bench, name, "regenerate", "gate", {"HORA_CONTRACT": str(contract)})
        return bench.snapshot(name, self.repos[name])

    def _job(self, bench: Bench, scope: Scope, checks: Sequence[Check]) -> bytes:
        browser = find_browser() if any(origin.kind == "frontend" for origin in scope.origins.values()) else ""
        return self._packer.pack(Job(scope, bench.path, tuple(checks), browser or "", named_server(scope.origins)))

    def _runner(self, bench: Bench, scope: Scope) -> list[str]:
        readable = [scope.release_data] if scope.release_data else []
        readable += [server.door] if (server := named_server(scope.origins)) else []
        return sandbox.confine(_RUNNER, profile="gate", writable=[bench.path], readable=readable)

    async def measure(self, bench: Bench, scope: Scope, checks: Sequence[Check]) -> list[Verdict]:
        if not checks:
            return []
        log, env = bench.notes / "gates.log", sandbox.environment("gate")
        job = self._job(bench, scope, checks)
        before = {name: bench.snapshot(name, self.repos[name]) for name in sorted({name for _, name in checks})}
        code = await _execute(self._runner(bench, scope), bench.path, env, log, _JOB_SECONDS, job)
        if code != 0:
            raise NeedsPerson(f"The gate runner stopped before it had a verdict. Run `hora` again.\n{_tail(log)}")
        verdicts = [Verdict(**verdict) for verdict in json.loads(log.read_bytes().splitlines()[-1])]
        if broken := next((verdict for verdict in verdicts if verdict.environment), None):
            raise NeedsPerson(f"{broken.fault}\nThis machine is at fault, not the code. Mend it and run `hora` again.")
        return [*verdicts, *filter(None, (self._tampering(bench, name, tree) for name, tree in before.items()))]

    def _tampering(self, bench: Bench, name: str, before: str) -> Verdict | None:
        """The code under test runs where its tests are."""
        repo, origin = self.repos[name], self.origins[name]
        changes = repo.changes(before, after) if (after := bench.snapshot(name, repo)) != before else {}
        if paths := [path for path in changes if origin.holds(path, "tests", "runner")]:
            fault = f"Running the code changed {', '.join(paths[:10])}. Write only to $HORA_DATA or a temporary folder."
            return Verdict("tampering", name, fault=fault)
        return None

    def lend_gates(self, bench: Bench, scope: Scope, checks: Sequence[Check], following: Sequence[Check]) -> None:
        """Writes `check`, with which a worker runs its gates on its own bench. `check next` runs the next stage's."""
        (bench.path / "check.job").write_bytes(self._job(bench, scope, checks))
        (bench.path / "checknext.job").write_bytes(self._job(bench, scope, following))
        env = [f"{name}={value}" for name, value in sandbox.environment("gate").items()]
        trial = shlex.join(sandbox.confine(["true"], profile="gate", writable=[]))
        confined, bare = (
            shlex.join(["env", "-i", *env, *argv]) + ' "check$1.job"' for argv in (self._runner(bench, scope), _RUNNER)
        )
        # A worker whose shell is sandboxed already may be unable to open another sandbox.
        script = f"cd {shlex.quote(str(bench.path))} || exit\n{trial} 2>/dev/null && exec {confined}\nexec {bare}\n"
        write_text(bench.path / "check", script)


def keep_output(bench: Bench, name: str, folder: Path) -> None:
    """Moves what a gate left, such as screenshots, out of its bench."""
    if (made := bench.path / "output" / name).is_dir():
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        made.rename(folder)
