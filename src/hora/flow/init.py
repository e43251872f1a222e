"""A new orchestration repository. Nothing that is already in the folder is lost."""

import json
import shutil
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from hora.base.errors import HoraError
from hora.base.files import read_text, write_text
from hora.flow.equip import commit_unignored
from hora.repos.git import Repo
from hora.stack import handbook, skills
from hora.stack.offers import part_of
from hora.stack.packs import DEFAULT_PACKS, find_pack

_TEMPLATE = Path(str(files("hora.flow") / "template"))
_PLACES = {
    f"{skills.FOLDER}/hora-hotfix/SKILL.md": "hotfix-skill.md",
    ".agents/skills/hora-hotfix/SKILL.md": "hotfix-skill.md",
    ".agents/skills/hora-hotfix/agents/openai.yaml": "hotfix-policy.yaml",  # Codex never picks it by itself.
    "README.md": "README.md",
    ".hora/settings.toml": "settings.toml",
    f"{skills.FOLDER}/hora/SKILL.md": "editor-skill.md",  # For Claude Code.
    ".agents/skills/hora/SKILL.md": "editor-skill.md",  # For Codex and Cursor.
}
_EDITOR_SETTINGS = ".claude/settings.json"
_DECISIONS = ("approve", "comment", "answer", "waive", "feedback", "hotfix")
# Claude Code asks the person before each of these, whatever it is otherwise allowed. The second form of a command
# covers options and subcommands before the verb, and the leading `*` a path before the program.
ASK_FIRST = (
    *(f"Bash(*hora {gap}{verb}*)" for verb in _DECISIONS for gap in ("", "* ")),
    *(f"Edit(/{folder}/**)" for folder in ("specs", ".hora/spec", ".hora/questions", ".hora/cache/inbox")),
)


def _editor_settings(root: Path) -> str:
    """The file with our rules added, or nothing if it has them all."""
    path = root / _EDITOR_SETTINGS
    try:
        settings = json.loads((read_text(path).strip() if path.exists() else "") or "{}")
        rules = settings.setdefault("permissions", {}).setdefault("ask", [])
        rules.extend(missing := [rule for rule in ASK_FIRST if rule not in rules])
    except (ValueError, AttributeError, TypeError):
        raise HoraError(
            f"{path} is not a JSON object with a list at permissions.ask. Mend it, and try again."
        ) from None
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n" if missing else ""


def init(root: Path, pack_names: Sequence[str] = DEFAULT_PACKS) -> None:
    packs = [find_pack(name) for name in pack_names]
    if root.exists() and not root.is_dir():
        raise HoraError(f"{root} is a file. Name a folder for the project.")
    if not shutil.which("git"):
        raise HoraError("git is not on PATH. Install git 2.38 or later.")
    wanted = {place: read_text(_TEMPLATE / name) for place, name in _PLACES.items()}
    for name, opening in (("README.md", read_text(_TEMPLATE / "handbook.md")), ("stack.toml", "")):
        parts = [part_of(pack, name) for pack in packs]
        wanted[f"{handbook.FOLDER}/{name}"] = "\n".join(filter(None, [opening, *parts]))
    wanted[".hora/.gitignore"] = "/cache/\n*.tmp\n"
    if not (root / "specs").exists():
        wanted["specs/1.0.0/request/.gitkeep"] = ""
    written = [place for place in wanted if not (root / place).exists()]
    if settings := _editor_settings(root):
        if (root / _EDITOR_SETTINGS).exists():  # It may hold the person's own work, so they commit it.
            write_text(root / _EDITOR_SETTINGS, settings)
        else:
            wanted[_EDITOR_SETTINGS] = settings
            written.append(_EDITOR_SETTINGS)
    for place in written:
        write_text(root / place, wanted[place])
    for pack in packs:
        skills.install(root, skills.bundle_of(pack))
    repo = Repo(root)
    if not repo.exists:
        repo.git("init", "--quiet", f"--initial-branch={repo.setting('init.defaultBranch') or 'main'}")
    commit_unignored(root, [*written, skills.FOLDER, ".hora"], "Start a Hora project")
