"""What must be true before anything is written or paid for."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from hora.base.errors import HoraError
from hora.flow.settings import Settings, load_settings
from hora.flow.standing import Standing
from hora.records.adoption import Adoption
from hora.records.store import Store, find_project
from hora.repos.git import Repo
from hora.spec.model import Spec
from hora.stack import browser, databases, sandbox
from hora.stack.handbook import FOLDER, Handbook, Origin, load_handbook, read_toml
from hora.stack.offers import offered_origins, offers
from hora.stack.packs import DEFAULT_PACKS, find_pack


@dataclass(frozen=True)
class Probe:
    name: str
    found: str
    remedy: str = ""  # Only where something is wrong.


def require_sound(spec: Spec) -> None:
    if spec.problems:
        listed = "\n".join(map(str, spec.problems[:30]))
        raise HoraError(f"{listed}\nMend the spec, and see it pass `hora spec check`.")


def origins_of(standing: Standing, *, offered: bool = False) -> dict[str, Origin]:
    """With `offered`, one that an installed pack has will do, since it is equipped before anything is built."""
    spec, known = standing.spec, load_handbook(standing.store.root).origins
    if offered:
        known = known | offered_origins({repository.origin for repository in spec.repositories} - known.keys())
    for repository in spec.repositories:
        if repository.origin not in known:
            raise HoraError(
                f"{repository.place}: {FOLDER}/stack.toml has no origin called {repository.origin!r}. "
                f"Use one of {', '.join(dict.fromkeys([*known, *offers()]))}, or add it to the handbook. "
                "For code that exists already, `hora adopt` drafts it."
            )
        adopted, folders = known[repository.origin].adopted, [each.directory for each in spec.repositories]
        if adopted and adopted != repository.directory:
            raise HoraError(f"{repository.place}: {repository.origin} was adopted, so its `Directory` is `{adopted}`.")
        if not adopted and folders.count(repository.directory) > 1:
            raise HoraError(f"{repository.place}: only adopted code shares a directory. Give this its own.")
    backends = [repository for repository in spec.repositories if known[repository.origin].kind == "backend"]
    if len(backends) > 1:
        raise HoraError(f"{backends[1].place}: a project has one backend repository, and this is a second. Join them.")
    for feature in spec.features:
        if not feature.targets:
            raise HoraError(
                f"{feature.place}: #{feature.id} targets no repository, so nothing can prove it. Give it a `target`."
            )
        if (feature.operations or feature.jobs or feature.tables) and standing.backend not in feature.targets:
            raise HoraError(
                f"{feature.place}: #{feature.id} has operations, jobs or tables. Add the backend to its `target`. "
                "Code with no HTTP API has none of these: describe its interface in prose."
            )
    root = standing.store.root
    return {r.name: databases.with_database(root, known[r.origin], spec.middleware) for r in spec.repositories}


def probe_machine(origins: Iterable[Origin]) -> Iterator[Probe]:
    said = Repo(Path.cwd()).git("--version") if shutil.which("git") else "not found"
    old = [int(number) for number in re.findall(r"\d+", said)[:2]] < [2, 38]
    yield Probe("git", said, "Install git 2.38 or later." if old else "")
    origins, path = list(origins), sandbox.environment("gate")["PATH"]
    for tool in dict.fromkeys(tool for origin in origins for tool in origin.tools):
        found = shutil.which(tool, path=path)
        yield Probe(
            tool, found or "not found", "" if found else f"The handbook needs it. Install {tool} and put it on PATH."
        )
    for origin in origins:
        if database := origin.database:
            found = databases.programs_found(origin)
            yield Probe(database.name, found or "not found", "" if found else database.remedy)
    if any(origin.kind == "frontend" for origin in origins):
        found = browser.find_browser()
        yield Probe("Chromium", found or "not found", "" if found else browser.REMEDY)


def require(probes: Iterable[Probe]) -> None:
    if problems := [f"{probe.name}: {probe.found}. {probe.remedy}" for probe in probes if probe.remedy]:
        raise HoraError("\n".join(problems))


def probe_logins(settings: Settings) -> Iterator[Probe]:
    for name, problem in settings.choice.logins():
        yield Probe(name, "cannot be used" if problem else "logged in", problem or "")


def shipped_origins() -> list[Origin]:
    parts = (path for name in DEFAULT_PACKS if (path := find_pack(name).folder / "handbook/stack.toml").exists())
    return [origin for path in parts for origin in read_toml(path, Handbook).origins.values()]


def _origins_in_use(store: Store) -> list[Origin]:
    """The spec's, with its database. Until it names some that can be used, all that the handbook has."""
    with suppress(HoraError):
        if named := origins_of(Standing.read(store), offered=True):
            return list(named.values())
    return [] if Adoption.read(store).pending else list(load_handbook(store.root).origins.values())


def probe_everything(folder: Path, agent: str | None) -> list[Probe]:
    """Outside a project, the machine is held to the handbooks that ship with Hora."""
    try:
        root = find_project(folder)
    except HoraError:
        origins, settings = shipped_origins(), Settings()
    else:
        origins, settings = _origins_in_use(Store(root)), load_settings(root)
    confined = "bubblewrap" if sandbox.available() else "none, so a model's code runs with your rights"
    probes = [*probe_machine(origins), Probe("sandbox", confined)]
    return [*probes, *probe_logins(replace(settings, agent=agent or settings.agent))]
