"""Installed packs, found through the `hora.packs` entry point."""

from dataclasses import dataclass
from importlib.metadata import entry_points
from importlib.resources import files
from pathlib import Path

from hora.base.errors import HoraError
from hora.stack.handbook import read_toml

DEFAULT_PACKS = ("common", "backend", "frontend", "support")


@dataclass(frozen=True)
class _About:
    name: str
    version: str


@dataclass(frozen=True)
class Pack:
    name: str
    version: str
    folder: Path


def installed_packs() -> list[Pack]:
    packs = []
    for point in entry_points(group="hora.packs"):
        folder = Path(str(files(point.module)))
        about = read_toml(folder / "pack.toml", _About)
        packs.append(Pack(about.name, about.version, folder))
    return sorted(packs, key=lambda pack: pack.name)


def find_pack(name: str) -> Pack:
    packs = {pack.name: pack for pack in installed_packs()}
    if name not in packs:
        raise HoraError(f"No pack called {name!r} is installed. Installed packs: {', '.join(packs)}.")
    return packs[name]
