"""What installed packs offer to a project's handbook, and adding it there."""

import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from hora.base.errors import HoraError
from hora.base.files import read_text
from hora.stack.handbook import FOLDER, Handbook, Origin, load_handbook, read_toml
from hora.stack.packs import Pack, installed_packs
from hora.stack.skills import skills_of_packs

# A table's header, such as `[origins.example.commands]`, with the comments right above it.
_HEADER = re.compile(r"""^(?:\#.*\n)*\[\[?([\w-]+)\.["']?([\w-]+)""", re.MULTILINE)


def part_of(pack: Pack, name: str) -> str:
    return read_text(path) if (path := pack.folder / "handbook" / name).exists() else ""


def _tables(text: str, place: object) -> dict[tuple[str, str], Any]:
    try:
        groups = tomllib.loads(text).items()
    except tomllib.TOMLDecodeError as error:
        raise HoraError(f"{place} is not valid TOML: {error}.") from None
    return {(kind, name): table for kind, group in groups if isinstance(group, dict) for name, table in group.items()}


def origin_tables(pack: Pack) -> dict[str, Any]:
    """Unchecked, so that a faulty pack troubles only those who use it."""
    tables = _tables(part_of(pack, "stack.toml"), pack.folder / "handbook/stack.toml")
    return {name: table for (kind, name), table in tables.items() if kind == "origins"}


def offers() -> dict[str, Pack]:
    """Each origin that an installed pack has, with that pack."""
    return {name: pack for pack in reversed(installed_packs()) for name in origin_tables(pack)}


def offered_origins(names: Collection[str]) -> dict[str, Origin]:
    packs = {name: pack for name, pack in offers().items() if name in names} if names else {}
    return {name: read_toml(p.folder / "handbook/stack.toml", Handbook).origins[name] for name, p in packs.items()}


def _join(text: str, more: str) -> str:
    return f"{text.rstrip()}\n\n{more}" if text.strip() else more


def extended(pack: Pack, readme: str, toml: str) -> tuple[str, str, list[str]]:
    """The handbook's two files with the pack's tables that they lack, and the names of those."""
    part = part_of(pack, "stack.toml")
    own, offered = _tables(toml, f"{FOLDER}/stack.toml"), _tables(part, pack.folder / "handbook/stack.toml")
    new = [key for key in offered if key not in own]
    if new and len(new) < len(offered):
        headers = list(_HEADER.finditer(part))
        ends = [header.start() for header in headers[1:]] + [len(part)]
        part = "".join(part[h.start() : end] for h, end in zip(headers, ends, strict=False) if h.groups() in new)
    if new:
        toml = _join(toml, part)
        if _tables(toml, f"{FOLDER}/stack.toml with the part of the pack {pack.name}") != offered | own:
            raise HoraError(f"The pack {pack.name} cannot be joined to {FOLDER}/stack.toml. Copy its tables by hand.")
    prose = part_of(pack, "README.md")
    # Prose that is there under its heading may have been edited since.
    if prose and (new or not offered) and prose.strip().partition("\n")[0] not in readme.splitlines():
        readme = _join(readme, prose)
    return readme, toml, [name for _, name in new]


def handbook_with_offers(root: Path) -> str:
    """The handbook's prose, and that of each installed pack with an origin that the handbook lacks."""
    readme, toml = (read_text(p) if (p := root / FOLDER / n).exists() else "" for n in ("README.md", "stack.toml"))
    own = _tables(toml, f"{FOLDER}/stack.toml")
    others = {name: pack for name, pack in sorted(offers().items()) if ("origins", name) not in own}
    if not others or not toml:
        return readme
    note = (
        f"# Other origins\n\nThese can be named too, and are then added to the handbook: {', '.join(others)}. "
        "Choose one only if the person or the material asks for its stack."
    )
    parts = dict.fromkeys(part_of(pack, "README.md").strip() for pack in others.values())
    return "\n\n".join([readme.rstrip(), note, *parts])


def unused_skills(root: Path, used: Collection[str]) -> set[str]:
    """Those of each pack that has origins, none of which is among `used`. They teach another stack."""
    sources = {name: origin.source for name, origin in load_handbook(root).origins.items()}
    owners = [(name, source.removeprefix("pack:")) for name, source in sources.items() if source.startswith("pack:")]
    owners += [(name, pack.name) for name, pack in offers().items()]
    return skills_of_packs(root, {pack for _, pack in owners} - {pack for name, pack in owners if name in used})
