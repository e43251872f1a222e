"""Agent Skills in `.claude/skills/`: installing them from packs, and reading them."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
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


def _lock(root: Path) -> dict[str, dict[str, str]]:
    """For each file that a pack installed: the pack, and the digest that it was installed with."""
    try:
        return json.loads(read_text(root / LOCK)) if (root / LOCK).exists() else {}
    except json.JSONDecodeError as error:
        raise HoraError(f"{LOCK} is not valid JSON ({error}). Restore it with git, or delete it.") from None


def install_skills(root: Path, packs: Iterable[Pack]) -> list[str]:
    """Brings the packs' skills up to date. Returns the files that were left alone for their local edits."""
    before, after, edited = _lock(root), {}, []

    def is_ours(name: str) -> bool:
        path = root / FOLDER / name
        return not path.exists() or digest(path.read_bytes()) == before.get(name, {}).get("digest")

    for pack in packs:
        for file in sorted(path for path in (pack.folder / "skills").rglob("*") if path.is_file()):
            name, content = file.relative_to(pack.folder / "skills").as_posix(), file.read_bytes()
            target = root / FOLDER / name
            after[name] = {"pack": f"{pack.name} {pack.version}", "digest": digest(content)}
            if target.exists() and target.read_bytes() == content:
                continue
            if is_ours(name):
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)
            elif before.get(name) != after[name]:
                edited.append(name)
    for name in before.keys() - after.keys():
        if is_ours(name):
            (root / FOLDER / name).unlink(missing_ok=True)
    if after != before:
        write_text(root / LOCK, json.dumps(after, indent=1, sort_keys=True) + "\n")
    return edited


def read_skills(root: Path) -> dict[str, Skill]:
    lock, skills = _lock(root), {}
    for path in sorted((root / FOLDER).glob("*/SKILL.md")):
        name, found = path.parent.name, _FRONT_MATTER.match(read_text(path))
        try:
            about = yaml.safe_load(found[1]) if found else None
        except yaml.YAMLError as error:
            raise HoraError(f"{path} has front matter that is not valid YAML: {one_line(str(error))}") from None
        if not found or not isinstance(about, dict) or not about.get("description"):
            raise HoraError(f"{path} needs front matter with a `description`, between two `---` lines.")
        source = lock.get(f"{name}/SKILL.md", {}).get("pack", "local")
        skills[name] = Skill(name, one_line(str(about["description"])), found[2].strip(), path, source)
    return skills
