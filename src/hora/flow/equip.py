"""Equipping a project with a pack or with other skills. Local edits are never overwritten."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from hora.base.errors import HoraError
from hora.base.files import read_text, write_text
from hora.base.text import count
from hora.repos.git import Repo
from hora.spec.model import Spec
from hora.stack import foreign, offers, skills
from hora.stack.handbook import FOLDER, load_handbook
from hora.stack.packs import Pack, installed_packs


def commit_unignored(root: Path, paths: Sequence[str], message: str) -> None:
    """A project may keep its skills out of git."""
    repo = Repo(root)
    if paths and repo.exists:
        listed = repo.run("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths).stdout
        if known := sorted(set(filter(None, listed.split("\0")))):
            repo.commit_paths(known, message + "\n")


def _left_alone(done: skills.Installed) -> Iterator[str]:
    yield from (f"{path} has local edits, so its new version was not copied in." for path in done.edited)
    yield from (f"{skills.FOLDER}/{name} is a skill from elsewhere, and was left as it is." for name in done.taken)


def _equip(root: Path, bundle: skills.Bundle, files: dict[str, str], added: Sequence[str] = ()) -> list[str]:
    """A file that holds the person's uncommitted work is theirs to commit."""
    repo, title = Repo(root), f"{bundle.name} {bundle.version}"
    dirty = {path for path in files if (root / path).exists() and not _is_committed(repo, path)}
    done = skills.install(root, bundle)
    for path, text in files.items():
        write_text(root / path, text)
    commit_unignored(root, [*done.changed, *(files.keys() - dirty)], f"Equip {title}")
    got = count(len(done.skills), "skill") + (f", and {', '.join(added)} in {FOLDER}/" if added else "")
    return [
        f"Equipped {title}: {got}." if done.changed or files else f"{title} brings nothing new.",
        *_left_alone(done),
        *(f"{path} was added to. It had changes of yours, so it is not committed." for path in sorted(dirty)),
    ]


def _is_committed(repo: Repo, path: str) -> bool:
    return not repo.exists or not repo.git("status", "--porcelain", "--", path)


def equip_pack(root: Path, pack: Pack) -> list[str]:
    """Returns what to tell the person."""
    paths = [f"{FOLDER}/README.md", f"{FOLDER}/stack.toml"]
    old = [read_text(root / path) if (root / path).exists() else "" for path in paths]
    readme, toml, added = offers.extended(pack, *old)
    files = {path: new for path, new, was in zip(paths, (readme, toml), old, strict=True) if new != was}
    return _equip(root, skills.bundle_of(pack), files, added)


def equip(root: Path, source: str, ref: str = "", under: str = "") -> list[str]:
    """An installed pack's name wins over a folder's, as a repository may well be called `backend`."""
    packs = {pack.name: pack for pack in installed_packs()}
    if pack := packs.get(source) or offers.offers().get(source):
        if ref or under:
            raise HoraError(f"{source} is an installed pack, so it takes no --ref or --under. A folder is ./{source}.")
        return equip_pack(root, pack)
    if not foreign.is_url(source) and not (source and Path(source).is_dir()):
        raise HoraError(f"{source!r} is no installed pack, folder or git URL. Installed packs: {', '.join(packs)}.")
    with foreign.fetched(root, source, ref, under) as bundle:
        return _equip(root, bundle, {})


def equip_for(root: Path, spec: Spec) -> Iterator[str]:
    """Equips the packs that offer the origins which the spec names and the handbook lacks."""
    for origin in dict.fromkeys(repository.origin for repository in spec.repositories):
        if origin not in load_handbook(root).origins and (pack := offers.offers().get(origin)):
            first, *others = equip_pack(root, pack)
            yield from (f"The spec names the origin {origin}, which the handbook lacked. {first}", *others)


def refresh(root: Path) -> Iterator[str]:
    """Only the packs that the project was given, and that this machine has, are kept up to date."""
    equipped = skills.equipped_packs(root)
    for pack in (pack for pack in installed_packs() if pack.name in equipped):
        done = skills.install(root, skills.bundle_of(pack))
        commit_unignored(root, done.changed, f"Refresh the skills of {pack.name} {pack.version}")
        yield from _left_alone(skills.Installed(edited=done.edited))
