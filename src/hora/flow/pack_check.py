"""Proving a pack: its files are read, and each origin is set up in a scratch folder, where its commands are run."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from hora.base.errors import HoraError, NeedsPerson
from hora.base.text import count
from hora.flow import preflight
from hora.gates.api.documents import join
from hora.gates.lab import Lab, PackageRefused
from hora.gates.verdict import Fault, Scope
from hora.repos.bench import Bench
from hora.repos.git import Repo
from hora.stack import databases, offers, skills
from hora.stack.boilerplate import create_repository, layers_of, needs_of
from hora.stack.handbook import Database, Handbook, Origin, read_toml
from hora.stack.packs import Need, Pack

# The gate that proves each command, with the commands that it runs on the way.
_GATES = {
    ("lint",): "lint",
    ("test",): "tests",
    ("scan",): "scan",
    ("migrate", "seed"): "migrations",
    ("export_contract",): "contract",
    ("serve", "build"): "commands.serve",
    ("live_test",): "tests.live_tests",
    ("stub",): "commands.stub",
    ("worker",): "commands.worker",
    ("imports",): "quality.imports",
    ("coverage",): "quality.coverage",
}
_NAME = "repository"


@dataclass(frozen=True)
class Proof:
    subject: str
    outcome: Literal["passed", "failed", "not run"]
    text: str


@dataclass(frozen=True)
class Extras:
    """What is proved only on request."""

    package: str = ""
    database: str = ""


def _files(pack: Pack) -> Iterator[Proof]:
    folders = sorted(path for path in pack.folder.glob("skills/*") if path.is_dir() and path.name != "__pycache__")
    faults = [f"{each.name}: Hora keeps names that start with `hora`." for each in folders if each.name[:4] == "hora"]
    for folder in folders:
        try:
            skills.read_skill(folder / "SKILL.md")
        except HoraError as error:
            faults.append(str(error))
    if faults or folders:
        yield Proof("skills", "failed" if faults else "passed", "\n".join(faults) or count(len(folders), "skill"))
    origins, prose = offers.origin_tables(pack), offers.part_of(pack, "README.md")
    if unnamed := [name for name in origins if name not in prose]:
        yield Proof("handbook", "failed", f"handbook/README.md must name {', '.join(unnamed)}, for the interview.")
    if (path := pack.folder / "database.toml").exists():
        try:
            name = read_toml(path, Database).name
            yield Proof("database.toml", "passed", f"it reads; checking a backend with --database {name} runs it")
        except HoraError as error:
            yield Proof("database.toml", "failed", str(error))
    elif not folders and not origins:
        yield Proof("contents", "failed", "It has no skills/<name>/SKILL.md, and no origin in handbook/stack.toml.")


async def _regenerate(lab: Lab, bench: Bench, scope: Scope) -> Proof:
    try:
        first, second = [await lab.regenerate(bench, _NAME, scope) for _ in range(2)]
    except Fault as fault:
        return Proof("regenerate", "failed", str(fault))
    if changed := lab.repos[_NAME].changes(first, second):
        return Proof("regenerate", "failed", f"A second run changed {', '.join(changed)}.")
    return Proof("regenerate", "passed", "a second run changes nothing")


async def _add_dependency(lab: Lab, commit: str, package: str) -> Proof:
    if not package:
        return Proof("add_dependency", "not run", "name a package to add with --package")
    try:
        changed = lab.repos[_NAME].changes(commit, await lab.add_packages(_NAME, commit, [package]))
    except PackageRefused as refusal:
        return Proof("add_dependency", "failed", str(refusal))
    said = f"changed {', '.join(changed) or 'nothing'}"
    if changed and all(lab.origins[_NAME].holds(path, "dependencies") for path in changed):
        return Proof("add_dependency", "passed", said)
    return Proof("add_dependency", "failed", f"It {said}. It must change `dependencies` files, and no others.")


async def _commands(root: Path, origin: Origin, package: str) -> AsyncIterator[Proof]:
    repo = Repo(root / _NAME)
    lab, commit = Lab(root / "benches", {_NAME: repo}, {_NAME: origin}, 1), repo.resolve("HEAD")
    scope = Scope({_NAME: origin}, join([]), whole=True)
    gates = {", ".join(c for c in names if c in origin.commands): gate for names, gate in _GATES.items()}
    gates = {name: gate for name, gate in gates.items() if name} | {"$HORA_SELECT": "commands.selection"}
    async with lab.bench({_NAME: commit}) as bench:
        yield Proof("install", "passed", "")
        if dirty := repo.changes(commit, bench.snapshot(_NAME, repo)):
            yield Proof("ignored files", "failed", f"`install` wrote {', '.join(list(dirty)[:10])}. Ignore them.")
        if "regenerate" in origin.commands:
            yield await _regenerate(lab, bench, scope)
        for subject, gate in gates.items():  # One at a time, so that a fault is laid at the command that has it.
            before = bench.snapshot(_NAME, repo)
            try:
                verdict, *_ = await lab.measure(bench, scope, [(gate, _NAME)])
                fault, evidence = verdict.fault, verdict.evidence
            except NeedsPerson as error:
                fault, evidence = str(error), ""
            if not fault and (dirty := repo.changes(before, bench.snapshot(_NAME, repo))):
                fault = f"It wrote {', '.join(list(dirty)[:10])}, which git does not ignore."
            yield Proof(subject, "failed" if fault else "passed", fault or evidence)
    if "add_dependency" in origin.commands:
        yield await _add_dependency(lab, commit, package)
    if "audit" in origin.commands:
        yield Proof("audit", "not run", "it asks an outside service; `hora verify --audit` runs it in a project")
    known = {"install", "regenerate", "add_dependency", "audit", *(name for names in _GATES for name in names)}
    for name in (name for name in origin.commands if name not in known and not name.startswith("database ")):
        yield Proof(name, "failed", f"Hora never runs such a command. It runs: {', '.join(sorted(known))}.")


def _variants(pack: Pack, origin: Origin) -> list[tuple[Need, ...]]:
    """Each set of the pack's optional layers that some spec would get."""
    any_backend = [replace(origin, graphql=""), replace(origin, graphql="/"), None]
    backends = [origin] if origin.kind == "backend" else any_backend
    specs = (needs_of(backend, jobs=jobs) for backend in backends for jobs in (False, True))
    return list(dict.fromkeys(tuple(need for need in pack.layers if need in needs) for needs in specs))


async def _origin(
    pack: Pack, name: str, origin: Origin, extras: Extras, needs: tuple[Need, ...]
) -> AsyncIterator[Proof]:
    own = origin.source == f"pack:{pack.name}"  # This folder, whatever is installed under its name.
    layers = layers_of(origin, needs if own else needs_of(None, jobs=True), pack if own else None)
    if own and "jobs" in pack.layers and "jobs" not in needs:
        origin = replace(origin, commands={key: text for key, text in origin.commands.items() if key != "worker"})
    if own:
        origin = replace(origin, source=str(pack.folder / "boilerplate"))
        if not Path(origin.source).is_dir():
            raise HoraError(f"Its source is {pack.name}'s boilerplate, but {origin.source} is not a folder.")
    with TemporaryDirectory(prefix="hora-pack-") as scratch:
        root = Path(scratch).resolve()
        if extras.database and origin.kind == "backend":
            origin = databases.with_database(root, origin, [(extras.database, "")])
            if not origin.database:
                raise HoraError(f"None of its `databases` is {extras.database!r}.")
        preflight.require(preflight.probe_machine([origin]))
        skills.install(root, skills.bundle_of(pack))
        values = {"project": "trial", "title": "Trial", "repository": _NAME, "origin": name}
        create_repository(root, origin, root / _NAME, root / "draft", values, layers)
        if missing := [path for path in origin.read if not (root / _NAME / path).is_file()]:
            yield Proof("read", "failed", f"The boilerplate has no {', '.join(missing)}.")
        async for proof in _commands(root, origin, extras.package):
            yield proof


async def prove(pack: Pack, extras: Extras) -> AsyncIterator[Proof]:
    for proof in _files(pack):
        yield proof
    if not offers.origin_tables(pack):
        return
    for name, origin in read_toml(pack.folder / "handbook/stack.toml", Handbook).origins.items():
        for needs in _variants(pack, origin):
            label = f"{name} with {' and '.join(needs)}" if needs else name
            try:
                async for proof in _origin(pack, name, origin, extras, needs):
                    yield replace(proof, subject=f"{label}: {proof.subject}")
            except HoraError as error:
                yield Proof(f"{label}: setup", "failed", f"{error}\nIts other commands were not run.")
