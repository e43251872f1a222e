"""Proving a drafted handbook, by running each of its commands on the adopted code as it is."""

import asyncio
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from hora.base.errors import HoraError, NeedsPerson
from hora.base.files import write_text
from hora.flow import preflight
from hora.flow.measuring import faults_of, whole_checks
from hora.gates.api.documents import join
from hora.gates.lab import Lab, PackageRefused
from hora.gates.verdict import Fault, Scope, refuse
from hora.repos.bench import Bench
from hora.repos.git import Repo
from hora.spec.names import name_fault
from hora.stack.databases import with_database
from hora.stack.handbook import ADOPTED, Origin, load_handbook

Code = Mapping[str, tuple[Repo, str]]  # For each adopted folder: its repository, and the commit to run.
_ANY = ("install", "test", "lint", "scan", "regenerate", "add_dependency", "coverage", "imports")
_PROVABLE = {
    "code": _ANY,
    "backend": (*_ANY, "serve", "live_test", "migrate", "seed", "worker", "export_contract"),
    "frontend": (*_ANY, "serve", "live_test", "build"),
}


def _flaws(origins: Mapping[str, Origin], code: Code) -> Iterator[str]:
    folders = [origin.adopted for origin in origins.values()]
    yield from (f'No origin has source = "{ADOPTED}{folder}".' for folder in code if folder not in folders)
    if sum(origin.kind == "backend" for origin in origins.values()) > 1:
        yield "Only one origin can be a backend. Make the others `code`."
    for name, origin in origins.items():
        if (
            fault := name_fault(name)
            or (name != name.lower() or name == "app") * "it must be lower case, and not `app`"
        ):
            yield f"`{name}` cannot name an origin: {fault}."
        if origin.adopted not in code:
            yield f"{name}: the adopted folders are {', '.join(code)}, and {origin.adopted} is not among them."
            continue
        repo, commit = code[origin.adopted]
        files = repo.files(commit)
        for command in sorted(origin.commands.keys() - {*_PROVABLE[origin.kind]}):
            if not command.startswith("database "):
                yield f"{name}: `{command}` cannot be proved for the kind {origin.kind}. Leave it out."
        for path in origin.probes:
            if path in files or not origin.holds(path, "acceptance") or not origin.holds(path, "tests"):
                yield f"{name}: the probe {path} must be a new file that both `acceptance` and `tests` match."
        if taken := [path for path in files if origin.holds(path, "installed")]:
            yield f"{name}: `installed` matches tracked files, such as {taken[0]}."
        if bool(origin.probe_package) != ("add_dependency" in origin.commands):
            yield f"{name}: `add_dependency` and `probe_package` go together."
        if origin.kind == "frontend" and not (origin.states and {"screens", "messages"} <= origin.manifests.keys()):
            yield f"{name}: a frontend needs `states`, and the `screens` and `messages` manifests."
    yield from (f"{p.name}: {p.found}. {p.remedy}" for p in preflight.probe_machine(origins.values()) if p.remedy)


class Trial:
    """Raises `Fault` with all that the drafter needs to know."""

    def __init__(self, project: Path, code: Code, folder: Path) -> None:
        try:
            drafted = {name: origin for name, origin in load_handbook(project).origins.items() if origin.adopted}
            self.origins = {name: with_database(project, origin, ()) for name, origin in drafted.items()}
        except HoraError as error:
            raise Fault(str(error)) from None
        refuse(_flaws(self.origins, code))
        self.commits = {name: code[origin.adopted][1] for name, origin in self.origins.items()}
        self.lab = Lab(
            folder, {name: code[origin.adopted][0] for name, origin in self.origins.items()}, self.origins, 1
        )
        self.scope = Scope(self.origins, join([]), whole=True, taking_baseline=frozenset(self.origins))

    async def prove(self) -> list[str]:
        """The evidence. What fails or is found in the code itself is its baseline, and no fault of the handbook."""
        try:
            async with self.lab.bench(self.commits) as bench:
                checks = [*whole_checks(self.origins), *(("probe.others", name) for name in self.origins)]
                verdicts = await self.lab.measure(bench, self.scope, checks)
                refuse(filter(None, [faults_of(verdicts), *await self._litter(bench)]))
                for name, origin in self.origins.items():
                    for path, text in origin.probes.items():
                        _lay_probe(bench.path / name, path, text)
                verdicts += await self.lab.measure(bench, self.scope, [("probe", name) for name in self.origins])
                refuse(filter(None, [faults_of(verdicts)]))
            added = [await self._add_package(name) for name, origin in self.origins.items() if origin.probe_package]
        except (NeedsPerson, PackageRefused) as error:  # Here the likely cause is the draft, not the machine.
            raise Fault(str(error).rpartition("\n")[0] if isinstance(error, NeedsPerson) else str(error)) from None
        said = {name: [v.evidence for v in verdicts if v.repository == name and v.evidence] for name in self.origins}
        return [*(f"{name}: {'; '.join(lines)}" for name, lines in said.items()), *added]

    async def _litter(self, bench: Bench) -> list[str]:
        found = []
        for name, commit in self.commits.items():
            if paths := list(self.lab.repos[name].changes(commit, await self.lab.regenerate(bench, name, self.scope))):
                found.append(
                    f"The commands of {name} changed or left {', '.join(paths[:10])}. They must leave tracked files "
                    "as they are. Write new files to $HORA_TOOLS, or list them under `installed`."
                )
        return found

    async def _add_package(self, name: str) -> str:
        origin, commit = self.origins[name], self.commits[name]
        changed = self.lab.repos[name].changes(
            commit, await self.lab.add_packages(name, commit, [origin.probe_package])
        )
        if not any(origin.holds(path, "dependencies") for path in changed):
            raise Fault(f"`add_dependency` of {name} changed no `dependencies` file for {origin.probe_package}.")
        return f"{name}: a dependency can be added"


def _lay_probe(checkout: Path, name: str, text: str) -> None:
    if not (checkout / name).resolve().is_relative_to(checkout.resolve()):
        raise Fault(f"The probe {name} is behind a link that leaves the repository.")
    write_text(checkout / name, text)


def main() -> None:
    """The drafter's `check`: the project, the folder to work in, and then each adopted folder with its checkout."""
    project, folder, *pairs = sys.argv[1:]
    repos = {name: Repo(Path(path)) for name, path in zip(pairs[::2], pairs[1::2], strict=True)}
    try:
        trial = Trial(Path(project), {name: (repo, repo.resolve("HEAD")) for name, repo in repos.items()}, Path(folder))
        print("\n".join(f"ok   {line}" for line in asyncio.run(trial.prove())))
    except (Fault, HoraError) as fault:
        print(f"FAIL {fault}")
        sys.exit(1)
