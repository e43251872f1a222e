"""Creating a repository from its origin in the handbook."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from hora.base.errors import HoraError
from hora.repos.git import Repo
from hora.stack import skills
from hora.stack.handbook import Origin
from hora.stack.packs import find_pack


def _fetch(root: Path, origin: Origin, folder: Path) -> None:
    if origin.source.startswith("pack:"):
        source = find_pack(origin.source.removeprefix("pack:")).folder / "boilerplate"
    else:
        source = root / origin.source
    if source.is_dir() and not origin.version:
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns(".git", "__pycache__"), symlinks=True)
        return
    branch = [f"--branch={origin.version}"] if origin.version else []
    Repo(root).git("clone", "--quiet", "--depth=1", *branch, "--", origin.source, str(folder))
    shutil.rmtree(folder / ".git")


def _fill(folder: Path, origin: Origin, values: Mapping[str, str]) -> None:
    for name, content in origin.extra_files.items():
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise HoraError(f"The handbook's extra file {name!r} is outside its repository.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
    for path in (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()):
        text = before = path.read_bytes()
        for placeholder, template in origin.placeholders.items():
            for key, value in values.items():
                template = template.replace(f"{{{key}}}", value)
            text = text.replace(placeholder.encode(), template.encode())
        if text != before:
            path.write_bytes(text)


def create_repository(root: Path, origin: Origin, folder: Path, draft: Path, values: Mapping[str, str]) -> None:
    """The repository is made in `draft` and moved to `folder` whole, so a failure leaves nothing half-made."""
    shutil.rmtree(draft, ignore_errors=True)
    draft.parent.mkdir(parents=True, exist_ok=True)
    _fetch(root, origin, draft)
    _fill(draft, origin, values)
    for name in origin.skills:
        if not (root / skills.FOLDER / name).is_dir():
            raise HoraError(f"The handbook copies the skill {name!r} into {folder.name}, but it is not installed.")
        shutil.copytree(root / skills.FOLDER / name, draft / skills.FOLDER / name, dirs_exist_ok=True)
    repo = Repo(draft)
    repo.git("init", "--quiet", f"--initial-branch={repo.setting('init.defaultBranch') or 'main'}")
    repo.commit_paths(["."], f"Start from the {values['origin']} boilerplate\n")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):
        folder.rmdir()
    draft.rename(folder)
