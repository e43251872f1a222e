"""The repositories' places: their folders, where they are shared, and fetching them again for a teammate."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from hora.base.errors import HoraError
from hora.base.files import read_text, write_text
from hora.records.adoption import remotes, save_remotes
from hora.records.store import Store
from hora.repos.cloning import address_of, clone
from hora.repos.git import Repo
from hora.spec.names import directory_fault

_OURS = ("release/", "feature/", "retake/", "sweep/", "hotfix/", "parked/")


def ignore(store: Store, folders: Iterable[str]) -> None:
    """The repositories sit in the project's folder, and are no part of it."""
    path = store.root / ".gitignore"
    known = read_text(path).splitlines() if path.exists() else []
    if missing := [line for line in dict.fromkeys(f"/{folder}/" for folder in folders) if line not in known]:
        write_text(path, "".join(f"{line}\n" for line in (*known, *missing)))
        if store.repo.exists:
            store.repo.commit_paths([".gitignore"], "Ignore the implementation repositories\n")


def note_remotes(store: Store, folders: Iterable[str]) -> None:
    repos = ((folder, Repo(store.root / folder)) for folder in folders)
    known, found = remotes(store), {folder: url for folder, repo in repos if repo.exists and (url := address_of(repo))}
    if known | found != known:
        save_remotes(store, known | found)
        store.commit("Record where the repositories are fetched from")


def fetch(store: Store, folder: str, trunk: str, needed: Collection[str] = ()) -> bool:
    """Whether the folder's address is on record. `needed` are commits that the clone's branches or tags must hold."""
    place = store.root / folder
    if not (url := remotes(store).get(folder)) or directory_fault(folder):
        return False
    if place.exists() and any(place.iterdir()):
        raise HoraError(f"{place} holds files but is not a git repository. Move it away, and Hora fetches {url}.")
    repo = clone(str(store.root / url) if url.startswith(".") else url, store.cache / "new" / folder)
    for row in repo.git("for-each-ref", "--format=%(objectname) %(refname:lstrip=3)", "refs/remotes").splitlines():
        commit, _, branch = row.partition(" ")
        if (branch == trunk or branch.startswith(_OURS)) and not repo.tip(branch):
            repo.move(branch, commit, "")
    if trunk and not repo.tip(trunk):
        raise HoraError(f"{url} has no branch {trunk}, which is the trunk of {folder}. Have it pushed there.")
    held = repo.git("rev-list", "--branches", "--tags") if needed else ""
    if lacking := [commit for commit in needed if commit not in held]:
        raise HoraError(
            f"{url} lacks {lacking[0]}, which the records name as accepted work in {folder}. "
            "Whoever built it must push its release branch. Then run `hora setup` again."
        )
    if trunk and repo.current_branch() != trunk:
        repo.git("switch", "--quiet", "--", trunk)
    place.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):
        place.rmdir()
    repo.path.rename(place)
    return True
