"""Agent Skills in `.claude/skills/`: installing them, and reading them."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from hora.base.errors import HoraError
from hora.base.files import read_text, write_text
from hora.base.text import digest, one_line
from hora.stack.packs import Pack

FOLDER = ".claude/skills"
LOCK = ".hora/skills.json"
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    path: Path
    source: str  # The pack and its version, or `local`.


@dataclass(frozen=True)
class Bundle:
    """Skills that are installed and brought up to date together."""

    name: str
    version: str
    skills: dict[str, Path]
    source: str = ""  # The folder or URL, unless it is a pack.


@dataclass
class Installed:
    skills: list[str] = field(default_factory=list)
    taken: list[str] = field(default_factory=list)  # Skills left out, since another has the name.
    edited: list[str] = field(default_factory=list)  # Files that have a new version, and local edits.
    changed: list[str] = field(default_factory=list)


def _lock(root: Path) -> dict[str, dict[str, str]]:
    """For each file that was installed: where it came from, and the digest that it had."""
    try:
        return json.loads(read_text(root / LOCK)) if (root / LOCK).exists() else {}
    except json.JSONDecodeError as error:
        raise HoraError(f"{LOCK} is not valid JSON ({error}). Restore it with git, or delete it.") from None


def _owner(entry: dict[str, str]) -> tuple[str, bool]:
    """A pack and a package from elsewhere may share a name."""
    return entry.get("pack", "").rpartition(" ")[0], "from" in entry


def equipped_packs(root: Path) -> set[str]:
    """A pack whose skills were all deleted is no longer wanted."""
    owners = (_owner(entry) for name, entry in _lock(root).items() if (root / FOLDER / name).exists())
    return {name for name, foreign in owners if not foreign}


def skills_of_packs(root: Path, packs: Collection[str]) -> set[str]:
    owners = {(pack, False) for pack in packs}
    return {name.partition("/")[0] for name, entry in _lock(root).items() if _owner(entry) in owners}


def bundle_of(pack: Pack) -> Bundle:
    folders = sorted(path.parent for path in pack.folder.glob("skills/*/SKILL.md"))
    return Bundle(pack.name, pack.version, {folder.name: folder for folder in folders})


def _files(folder: Path) -> dict[str, Path]:
    """A link could bring in any file of this machine, so none is followed."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink())
    named = {path.relative_to(folder): path for path in paths}
    return {name.as_posix(): path for name, path in named.items() if not {".git", "__pycache__"} & set(name.parts)}


def install(root: Path, bundle: Bundle) -> Installed:
    """Brings one bundle's skills up to date. Local edits, and skills from anywhere else, are left alone."""
    lock, done = _lock(root), Installed()
    stamp = {"pack": f"{bundle.name} {bundle.version}"} | ({"from": bundle.source} if bundle.source else {})
    before = {name: entry for name, entry in lock.items() if _owner(entry) == _owner(stamp)}
    after = {name: entry for name, entry in lock.items() if name not in before}
    ours, theirs = ({name.partition("/")[0] for name in names} for names in (before, after))

    def is_unedited(name: str) -> bool:
        path = root / FOLDER / name
        return not path.exists() or digest(path.read_bytes()) == before.get(name, {}).get("digest")

    for skill, folder in bundle.skills.items():
        there = root / FOLDER / skill / "SKILL.md"
        differs = there.exists() and there.read_bytes() != (folder / "SKILL.md").read_bytes()
        if there.parent.is_symlink() or (skill not in ours and (differs or (skill in theirs and there.exists()))):
            done.taken.append(skill)
            continue
        done.skills.append(skill)
        for inner, file in _files(folder).items():
            name, content = f"{skill}/{inner}", file.read_bytes()
            target = root / FOLDER / name
            after[name] = stamp | {"digest": digest(content)}
            if target.exists() and target.read_bytes() == content:
                continue
            if is_unedited(name):
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)
                target.chmod(target.stat().st_mode | (file.stat().st_mode & 0o111))
                done.changed.append(f"{FOLDER}/{name}")
            elif before.get(name, {}).get("digest") != after[name]["digest"]:
                done.edited.append(f"{FOLDER}/{name}")
    for name in sorted(before.keys() - after.keys()):
        path = root / FOLDER / name
        if path.resolve().is_relative_to((root / FOLDER).resolve()) and path.exists() and is_unedited(name):
            path.unlink()
            done.changed.append(f"{FOLDER}/{name}")
            with suppress(OSError):
                path.parent.rmdir()
    if after != lock:
        write_text(root / LOCK, json.dumps(after, indent=1, sort_keys=True) + "\n")
        done.changed.append(LOCK)
    return done


def read_skill(path: Path, source: str = "local") -> Skill:
    found = _FRONT_MATTER.match(read_text(path))
    try:
        about = yaml.safe_load(found[1]) if found else None
    except yaml.YAMLError as error:
        raise HoraError(f"{path} has front matter that is not valid YAML: {one_line(str(error))}") from None
    if not found or not isinstance(about, dict) or not about.get("description"):
        raise HoraError(f"{path} needs front matter with a `description`, between two `---` lines.")
    return Skill(path.parent.name, one_line(str(about["description"])), found[2].strip(), path, source)


def read_skills(root: Path) -> dict[str, Skill]:
    lock = _lock(root)
    return {
        path.parent.name: read_skill(path, lock.get(f"{path.parent.name}/SKILL.md", {}).get("pack", "local"))
        for path in sorted((root / FOLDER).glob("*/SKILL.md"))
    }
