"""The trunks, whatever they are called, and keeping the open release branches up to date with them."""

import re
from collections.abc import Iterator

from hora.base.errors import HoraError, NeedsPerson
from hora.flow.run import Product
from hora.flow.settings import load_settings
from hora.flow.standing import SWEEP, is_released
from hora.records.page import Page
from hora.repos.branches import advance
from hora.repos.remotes import Remote


def trunk_of(product: Product, name: str) -> str:
    """The branch that was checked out when the repository was set up. Nothing before that."""
    found = re.search(r"^Trunk: `(.+)`", product.store.read(f"tree/{name}.md"), re.MULTILINE)
    return found[1] if found else ""


def is_protected(product: Product) -> bool:
    return load_settings(product.store.root).protected_trunks


def remote_of(product: Product, name: str) -> Remote:
    return Remote.of(product.repos[name], trunk_of(product, name))


def trunk_tip(product: Product, name: str) -> str:
    """A protected trunk is what the git host holds, whatever was committed to the branch here."""
    trunk = trunk_of(product, name)
    return trunk and ((is_protected(product) and remote_of(product, name).tip(trunk)) or product.repos[name].tip(trunk))


def fetch_trunks(product: Product, *, required: bool) -> list[str]:
    """Returns what could not be fetched, unless that is an error."""
    failures = []
    for name in (name for name, repo in product.repos.items() if repo.exists and trunk_of(product, name)):
        remote, trunk = remote_of(product, name), trunk_of(product, name)
        if not remote.exists and required:
            raise HoraError(
                f"The settings say that the trunks are protected, but {remote.repo.path} has no remote called "
                f"{remote.name}. Add it, and push {trunk} there."
            )
        try:
            if remote.exists:
                remote.fetch(trunk)
        except HoraError as error:
            if required:
                raise
            failures.append(f"{trunk} of {name} was not fetched, so it is taken as it is here. {error}")
    return failures


def pull_trunks(product: Product) -> None:
    """Fast-forwards each trunk to what was last fetched. It needs no network."""
    for name, repo in product.repos.items():
        if not repo.exists or not (trunk := trunk_of(product, name)):
            continue
        remote, here = remote_of(product, name), repo.tip(trunk)
        if not (there := remote.tip(trunk)) or (here and repo.contains(here, there)):
            continue
        if not here or repo.contains(there, here):
            advance(repo, trunk, here, there)
        elif not is_protected(product):
            raise NeedsPerson(
                f"{trunk} of {repo.path} and {remote.name}/{trunk} each have commits that the other lacks. "
                f"Merge {remote.name}/{trunk} into {trunk} there, then run the command again."
            )


def _earlier_releases(product: Product, name: str, tip: str) -> Iterator[tuple[str, str]]:
    """The history that `hora verify` reads, where the trunk lacks it: after a squash, or work since a release."""
    repo = product.repos[name]
    for version in product.standing.versions:
        for entry in Page(product.store.read(f"acceptance/{version}/_release.md")).parts[0].entries:
            pair = [repo.resolve(f"{entry[key]}^{{commit}}") for key in ("accepted", "trunk") if entry[key]]
            if entry["repository"] == name and all(pair) and not all(repo.contains(tip, each) for each in pair):
                # The two have the same content, so joining them changes no file.
                yield version, repo.commit(repo.tree(pair[0]), pair, f"Join {version} with its squashed merge\n")
    for version in product.standing.versions[-2:-1]:
        yield f"release/{version}", repo.tip(f"release/{version}")


def _catch_up(product: Product, name: str, what: str, moved: str) -> None:
    repo, tip = product.repos[name], product.repos[name].tip(product.release)
    if not moved or repo.contains(tip, moved):
        return
    merged = repo.merge(tip, moved)
    if merged.conflicts:
        raise NeedsPerson(
            f"{what} of {repo.path} has moved, and conflicts with {product.release} in "
            f"{', '.join(merged.conflicts[:5])}. Merge it into {product.release} there, then run `hora` again."
        )
    new = moved if repo.contains(moved, tip) else repo.commit(merged.tree, [tip, moved], f"Catch up with {what}\n")
    advance(repo, product.release, tip, new)


def follow_trunks(product: Product) -> None:
    """Merges what has reached a trunk into the open release branch. The next landing, or the sweep, tests it."""
    pull_trunks(product)
    merged_on_host = is_protected(product) or is_released(product.store, product.spec.version)
    for name, repo in product.repos.items():
        if not repo.exists or not (tip := repo.tip(product.release)) or not (moved := trunk_tip(product, name)):
            continue
        if merged_on_host and repo.tree(moved) == repo.tree(tip) and product.standing.accepted(SWEEP):
            continue  # The version's own merge is nothing new to sweep.
        for what, commit in _earlier_releases(product, name, tip):
            _catch_up(product, name, what, commit)
        _catch_up(product, name, trunk_of(product, name), moved)
