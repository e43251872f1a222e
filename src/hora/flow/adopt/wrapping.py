"""An orchestration repository around existing ones. Nothing is written in them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hora.base.errors import HoraError
from hora.base.files import write_text
from hora.flow.fetching import ignore, note_remotes
from hora.flow.init import init
from hora.records.adoption import Adoption
from hora.records.store import Store
from hora.repos.cloning import address_of, clone, without_credentials
from hora.repos.git import Repo
from hora.spec.names import directory_fault, is_version
from hora.spec.resolve import versions

_PACKS = ("common", "support")  # Those that bring no stack.
_REMOTE = re.compile(r"[a-z][a-z0-9+.-]*://|[^/]+:", re.IGNORECASE)


@dataclass(frozen=True)
class _Source:
    folder: str  # In the project.
    address: str
    in_place: bool = False


def _source(root: Path, given: str) -> _Source:
    named = None if Path(given).exists() else re.fullmatch(r"([\w.-]+)=(.+)", given)
    name, address = named.groups() if named else ("", given)
    if not (path := Path(address).expanduser()).exists():
        if not _REMOTE.match(address):
            raise HoraError(f"{without_credentials(address)} is neither a folder nor a git URL.")
        last = re.split(r"[/:]", without_credentials(address).rstrip("/"))[-1]
        return _Source(name or last.removesuffix(".git"), address)
    if not ((path := path.resolve()) / ".git").exists() and not (path / "HEAD").is_file():
        raise HoraError(f"{path} is not the top of a git repository. Name its top, or run `git init` and commit there.")
    if root.is_relative_to(path):
        raise HoraError(f"{root} is within {path}, which Hora wraps from outside. Name a folder beside it.")
    if path.is_relative_to(root):
        return _Source(path.relative_to(root).as_posix(), str(path), in_place=True)
    return _Source(name or path.name.removesuffix(".git"), str(path))


def _require_room(root: Path, sources: Sequence[_Source]) -> None:
    if root.exists() and not root.is_dir():
        raise HoraError(f"{root} is a file. Name a folder for the project.")
    if Repo(root).exists and Repo(root).resolve("HEAD") and not (root / "specs").is_dir():
        raise HoraError(f"{root} is a repository, but no Hora project. Name a new folder first, and then the code.")
    for number, source in enumerate(sources):
        if fault := directory_fault(source.folder):
            raise HoraError(f"`{source.folder}` cannot be a repository's folder: {fault}. Name one, as NAME=SOURCE.")
        there = Repo(root / source.folder)
        ours = source.in_place or (there.exists and address_of(there) == without_credentials(source.address))
        if (there.path.exists() and not ours) or source.folder in (each.folder for each in sources[:number]):
            raise HoraError(f"{there.path} is taken. Give the source another folder, as NAME=SOURCE.")


def _trunk(repo: Repo, source: _Source) -> str:
    if not (branch := repo.current_branch()) or not repo.tip(branch):
        raise HoraError(
            f"{without_credentials(source.address)} has no branch with a commit checked out. Check out its trunk."
        )
    return branch


def _next_version(repos: Iterable[Repo]) -> str:
    """Above every tag and release branch, since Hora will make one of each."""
    refs = (ref for repo in repos for ref in repo.git("for-each-ref", "--format=%(refname)").splitlines())
    found = (re.search(r"(?:^refs/tags/|/release/)(?:.*[-/@])?v?(\d+)\.(\d+)", ref) for ref in refs)
    numbers = [(int(each[1]), int(each[2])) for each in found if each]
    return f"{max(numbers)[0]}.{max(numbers)[1] + 1}.0" if numbers else "1.0.0"


def wrap(root: Path, given: Sequence[str], version: str = "") -> list[str]:
    """Returns what the person should know. It can be run again after a kill, or to adopt more."""
    if version and not is_version(version):
        raise HoraError(f"{version!r} is not a version. Write one such as 2.1.0.")
    sources, store, notes = [_source(root, each) for each in given], Store(root), []
    _require_room(root, sources)
    with store.locked():
        adoption, trunks = Adoption.read(store), {}
        for source in sources:
            if not (repo := Repo(root / source.folder)).exists:
                _trunk(cloned := clone(source.address, store.cache / "new" / source.folder), source)
                cloned.path.rename(repo.path)
            trunks[source.folder] = adoption.trunks.get(source.folder) or _trunk(repo, source)
            notes.append(f"{source.folder}/ is adopted, with {trunks[source.folder]} as its trunk.")
            if (original := Repo(Path(source.address))).exists and original.uncommitted():
                notes.append(f"{original.path} has uncommitted changes. Hora sees only what is committed.")
        if not (root / "specs").is_dir() or not versions(root):
            version = version or _next_version(Repo(root / folder) for folder in trunks)
            write_text(root / "specs" / version / "request/.gitkeep", "")
        ignore(store, trunks)
        if trunks.keys() - adoption.trunks.keys():
            Adoption(adoption.trunks | trunks, adoption.drafts, adoption.heard).save(store)
        init(root, _PACKS)
        kept = (path.relative_to(root).as_posix() for path in root.glob("specs/*/request/.gitkeep"))
        store.commit(f"Adopt {', '.join(trunks)}", ".gitignore", *kept)
        note_remotes(store, trunks)
    return [*notes, f"Notes on what to build can go in specs/{versions(root)[-1]}/request/."]
