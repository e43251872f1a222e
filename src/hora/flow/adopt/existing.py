"""The adopted code, for those who read it before any release branch exists."""

from pathlib import Path

from hora.base.errors import HoraError
from hora.flow.fetching import fetch
from hora.records.adoption import Adoption
from hora.records.store import Store
from hora.repos.bench import Bench
from hora.repos.git import Repo


def adopted_code(store: Store, version: str) -> dict[str, tuple[Repo, str]]:
    """Each adopted folder's repository, and the commit that the version starts from or has reached."""
    code = {}
    for folder, trunk in Adoption.read(store).trunks.items():
        if not (repo := Repo(store.root / folder)).exists and not fetch(store, folder, trunk):
            raise HoraError(f"{repo.path} is missing, and the records name no remote for it. Clone it there.")
        if not (commit := repo.tip(f"release/{version}") or repo.tip(trunk)):
            raise HoraError(f"{repo.path} has no branch {trunk}, which .hora/adoption.json names as its trunk.")
        code[folder] = repo, commit
    return code


def slot(folder: str) -> str:
    """The folder's name on a bench, where it has one level."""
    return folder.replace("/", "+")


def show_code(store: Store, version: str, bench: Bench) -> list[Path]:
    """Copies to read. Whatever a worker does to them is dropped."""
    shelf, code = Bench(bench.path / "code"), adopted_code(store, version)
    for folder, (repo, commit) in code.items():
        shelf.check_out(slot(folder), repo, commit, ())
    return [shelf.path / slot(folder) for folder in code]
