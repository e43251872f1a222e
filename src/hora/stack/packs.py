"""Installed packs, found through the `hora.packs` entry point."""

import re
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from importlib.resources import files
from pathlib import Path
from typing import Literal

from hora.base.errors import HoraError
from hora.stack.handbook import read_toml

DEFAULT_PACKS = ("common", "backend", "frontend", "support")
Need = Literal["always", "jobs", "rest", "graphql"]


@dataclass(frozen=True)
class _About:
    name: str
    version: str
    layers: dict[Need, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Pack:
    name: str
    version: str
    folder: Path
    layers: dict[Need, tuple[str, ...]] = field(default_factory=dict)  # Folders that go on top of the boilerplate.


def _read(folder: Path) -> Pack:
    about = read_toml(folder / "pack.toml", _About)
    if not re.fullmatch(r"\w[\w.-]* \S+", f"{about.name} {about.version}"):
        raise HoraError(f"{folder / 'pack.toml'} needs a `name` and a `version` of one word each.")
    return Pack(about.name, about.version, folder, about.layers)


def installed_packs() -> list[Pack]:
    packs = []
    for point in entry_points(group="hora.packs"):
        try:
            packs.append(_read(Path(str(files(point.module)))))
        except (ImportError, TypeError, HoraError) as error:
            package = point.dist.name if point.dist else point.module
            raise HoraError(f"The pack {point.name} cannot be loaded: {error}\nMend or uninstall {package}.") from None
    return sorted(packs, key=lambda pack: pack.name)


def find_pack(name: str) -> Pack:
    packs = {pack.name: pack for pack in installed_packs()}
    if name not in packs:
        raise HoraError(f"No pack called {name!r} is installed. Installed packs: {', '.join(packs)}.")
    return packs[name]


def pack_named(source: str) -> Pack:
    """By its folder, which may be one that is not installed yet, or by its name."""
    if (Path(source) / "pack.toml").is_file():
        return _read(Path(source).resolve())
    if "/" in source or source.startswith("."):
        raise HoraError(f"{source} holds no pack.toml. Name the folder that does, or an installed pack.")
    return find_pack(source)
