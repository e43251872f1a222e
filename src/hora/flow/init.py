"""A new orchestration repository. Nothing that is already in the folder is overwritten."""

import shutil
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from hora.base.errors import HoraError
from hora.base.files import read_text, write_text
from hora.repos.git import Repo
from hora.stack import handbook, skills
from hora.stack.packs import DEFAULT_PACKS, find_pack

_TEMPLATE = Path(str(files("hora.flow") / "template"))
_PLACES = {
    "README.md": "README.md",
    "settings.toml": ".hora/settings.toml",
    "editor-skill.md": f"{skills.FOLDER}/hora/SKILL.md",
}


def init(root: Path, pack_names: Sequence[str] = DEFAULT_PACKS) -> None:
    packs = [find_pack(name) for name in pack_names]
    if root.exists() and not root.is_dir():
        raise HoraError(f"{root} is a file. Name a folder for the project.")
    if not shutil.which("git"):
        raise HoraError("git is not on PATH. Install git 2.38 or later.")
    wanted = {place: read_text(_TEMPLATE / name) for name, place in _PLACES.items()}
    for name, opening in (("README.md", read_text(_TEMPLATE / "handbook.md")), ("stack.toml", "")):
        parts = [read_text(path) for pack in packs if (path := pack.folder / "handbook" / name).exists()]
        wanted[f"{handbook.FOLDER}/{name}"] = "\n".join(filter(None, [opening, *parts]))
    wanted[".hora/.gitignore"] = "/cache/\n*.tmp\n"
    if not (root / "specs").exists():
        wanted["specs/1.0.0/request/.gitkeep"] = ""
    written = [place for place in wanted if not (root / place).exists()]
    for place in written:
        write_text(root / place, wanted[place])
    skills.install_skills(root, packs)
    repo = Repo(root)
    if not repo.exists:
        repo.git("init", "--quiet", f"--initial-branch={repo.setting('init.defaultBranch') or 'main'}")
    repo.commit_paths([*written, skills.FOLDER, ".hora"], "Start a Hora project\n")
