"""Agent Skills that come in no pack: a folder, a package with a `package.json`, or a git repository."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hora.base.errors import HoraError
from hora.base.files import read_text
from hora.base.text import digest, one_line
from hora.repos.cloning import without_credentials
from hora.repos.git import Repo
from hora.stack.skills import Bundle, read_skill

_URL = re.compile(r"(?:https?|ssh|git|file)://.+|[\w.-]+@[\w.-]+:.+")


def is_url(source: str) -> bool:
    return bool(_URL.fullmatch(source))


def _find(top: Path) -> dict[str, Path]:
    """At any depth. Whatever is inside a skill belongs to it."""
    found: dict[str, Path] = {}
    for place, folders, files in os.walk(top):
        folder = Path(place)
        folders[:] = sorted(set(folders) - {".git", "node_modules"})
        if "SKILL.md" not in files or (folder / "SKILL.md").is_symlink():
            continue
        folders.clear()
        skill = read_skill(folder / "SKILL.md")  # One that cannot be read would stop every later run.
        first = found.setdefault(skill.name, folder)
        if (first / "SKILL.md").read_bytes() != skill.path.read_bytes():
            raise HoraError(
                f"Two different skills are called {skill.name}: {first.relative_to(top)} and "
                f"{folder.relative_to(top)}. Choose one folder with --under."
            )
    return found


def _manifest(folder: Path) -> tuple[str, str]:
    """The package's name and version, where it gives them."""
    if not (path := folder / "package.json").is_file():
        return "", ""
    try:
        about = json.loads(read_text(path))
        return one_line(str(about.get("name", ""))), "".join(str(about.get("version", "")).split())
    except (ValueError, AttributeError):
        raise HoraError(f"{path} is not a JSON object.") from None


def _bundle(folder: Path, under: str, source: str, commit: str = "") -> Bundle:
    top = (folder / under).resolve()
    if not top.is_dir() or not top.is_relative_to(folder.resolve()):
        raise HoraError(f"{source} has no folder called {under!r}.")
    if not (skills := _find(top)):
        raise HoraError(f"{source} holds no skill: there is no SKILL.md in it at any depth.")
    name, version = _manifest(folder)
    content = digest(*((each / "SKILL.md").read_bytes() for each in skills.values()), length=12)
    name = "/".join(filter(None, [name or source, under.strip("/")]))
    return Bundle(name, "+".join(filter(None, [version, commit])) or content, skills, source)


@contextmanager
def fetched(root: Path, source: str, ref: str = "", under: str = "") -> Iterator[Bundle]:
    """Nothing that the source holds is run."""
    if not is_url(source):
        if ref:
            raise HoraError(f"--ref needs a git URL, and {source} is a folder. Use {Path(source).resolve().as_uri()}.")
        folder = Path(source).resolve()
        yield _bundle(folder, under, str(folder.relative_to(root) if folder.is_relative_to(root) else folder))
        return
    public = without_credentials(source)  # It goes into a record that is committed.
    with TemporaryDirectory(prefix="hora-skills-") as scratch:
        # A repository that is itself one skill gives it its name.
        name = re.split(r"[/:]", public.rstrip("/").removesuffix(".git").rstrip("/"))[-1].strip(".") or "skill"
        clone, branch = Repo(Path(scratch) / name), [f"--branch={ref}"] if ref else []
        done = Repo(Path(scratch)).run("clone", "--quiet", "--depth=1", *branch, "--", source, name, allow=(0, 128))
        if done.returncode:
            said = re.sub(r"(?<=://)[^/\s]*@|\?[^\s']+", "", done.stderr)  # Git may repeat any part of the address.
            raise HoraError(f"Cannot fetch {public}: {one_line(said)}")
        yield _bundle(clone.path, under, public, clone.resolve("HEAD")[:12])
