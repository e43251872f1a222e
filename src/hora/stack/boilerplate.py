"""Creating a repository from its origin in the handbook, with the layers that its spec needs."""

import json
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from hora.base.errors import HoraError
from hora.repos.branches import advance
from hora.repos.git import Repo
from hora.stack import skills
from hora.stack.handbook import Origin
from hora.stack.packs import Need, Pack, find_pack

_MORE = ".more"  # Ends the name of a layer's file that adds to one which is there.
Layer = list[tuple[str, Path]]  # Each file's path in the repository, and its source.


def needs_of(backend: Origin | None, *, jobs: bool) -> set[Need]:
    """With no backend yet, either kind of API may come."""
    needs: set[Need] = {"graphql" if backend.graphql else "rest"} if backend else {"rest", "graphql"}
    return needs | {"jobs"} if jobs else needs


def _files(pack: Pack, folders: Iterable[str]) -> Layer:
    found = []
    for folder in (pack.folder / name for name in folders):
        if not folder.is_dir():
            raise HoraError(f"{pack.folder / 'pack.toml'} lists a layer, but {folder} is not a folder.")
        named = ((path.relative_to(folder), path) for path in sorted(folder.rglob("*")) if path.is_file())
        found += [(name.as_posix(), path) for name, path in named if "__pycache__" not in name.parts]
    return found


def layers_of(origin: Origin, needs: Collection[Need], pack: Pack | None = None) -> dict[Need, Layer]:
    """In the order of pack.toml. `pack` stands in for the installed one."""
    if not pack and origin.source.startswith("pack:"):
        pack = find_pack(origin.source.removeprefix("pack:"))
    if not pack:
        return {}
    return {need: _files(pack, folders) for need, folders in pack.layers.items() if need in ("always", *needs)}


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def _filled(text: bytes, origin: Origin, values: Mapping[str, str]) -> bytes:
    for placeholder, template in origin.placeholders.items():
        for key, value in values.items():
            template = template.replace(f"{{{key}}}", value)
        text = text.replace(placeholder.encode(), template.encode())
    return text


def _lay(folder: Path, layers: Iterable[Layer], origin: Origin, values: Mapping[str, str]) -> None:
    for name, source in (file for layer in layers for file in layer):
        path, text = folder / name.removesuffix(_MORE), _filled(source.read_bytes(), origin, values)
        if not path.resolve().is_relative_to(folder.resolve()):
            raise HoraError(f"{source} cannot be added, because a link leads {name} out of its repository.")
        if not (name.endswith(_MORE) and path.exists()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
            path.chmod(path.stat().st_mode | (source.stat().st_mode & 0o111))
        elif path.suffix == ".json":
            try:
                merged = _merged(json.loads(path.read_bytes()), json.loads(text))
            except ValueError as error:
                raise HoraError(f"{source} cannot be added to {path.name}. One is not JSON: {error}.") from None
            path.write_text(json.dumps(merged, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        else:
            path.write_bytes(path.read_bytes() + text)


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


def _fill(folder: Path, origin: Origin, values: Mapping[str, str], layers: Iterable[Layer]) -> None:
    for path in (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()):
        if (text := _filled(before := path.read_bytes(), origin, values)) != before:
            path.write_bytes(text)
    _lay(folder, layers, origin, values)
    for name, content in origin.extra_files.items():
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise HoraError(f"The handbook's extra file {name!r} is outside its repository.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_filled(content.encode(), origin, values))


def create_repository(
    root: Path, origin: Origin, folder: Path, draft: Path, values: Mapping[str, str], layers: Mapping[Need, Layer]
) -> None:
    """The repository is made in `draft` and moved to `folder` whole, so a failure leaves nothing half-made."""
    shutil.rmtree(draft, ignore_errors=True)
    draft.parent.mkdir(parents=True, exist_ok=True)
    _fetch(root, origin, draft)
    _fill(draft, origin, values, layers.values())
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


def add_layer(repo: Repo, branch: str, origin: Origin, draft: Path, values: Mapping[str, str], layer: Layer) -> bool:
    """Commits it to the branch, unless that has any of its files: then it came earlier, in some form."""
    tip, own = repo.tip(branch), [name for name, _ in layer if not name.endswith(_MORE)]
    if not own or any(name in repo.files(tip) for name in own):
        return False
    shutil.rmtree(draft, ignore_errors=True)
    repo.git("clone", "--quiet", "--shared", f"--branch={branch}", "--", ".", str(draft))
    _lay(draft, [layer], origin, values)
    Repo(draft).commit_paths(["."], f"Add a layer of the {values['origin']} boilerplate that the spec now needs\n")
    repo.git("fetch", "--quiet", str(draft), branch)
    advance(repo, branch, tip, Repo(draft).tip(branch))
    return True
