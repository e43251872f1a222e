"""The trunks, whatever they are called, and keeping the open release branches up to date with them."""

import re

from hora.base.errors import NeedsPerson
from hora.flow.run import Product
from hora.repos.branches import advance


def trunk_of(product: Product, name: str) -> str:
    """The branch that was checked out when the repository was set up. Nothing before that."""
    found = re.search(r"^Trunk: `(.+)`", product.store.read(f"tree/{name}.md"), re.MULTILINE)
    return found[1] if found else ""


def follow_trunks(product: Product) -> None:
    """Merges what has reached a trunk into the open release branch. The next landing, or the sweep, tests it."""
    for name, repo in product.repos.items():
        trunk, tip = trunk_of(product, name), repo.tip(product.release)
        if not trunk or not (moved := repo.tip(trunk)) or repo.contains(tip, moved):
            continue
        merged = repo.merge(tip, moved)
        if merged.conflicts:
            raise NeedsPerson(
                f"{trunk} of {repo.path} has moved, and conflicts with {product.release} in "
                f"{', '.join(merged.conflicts[:5])}. Merge it into {product.release} there, then run `hora` again."
            )
        advance(repo, product.release, tip, repo.commit(merged.tree, [tip, moved], f"Catch up with {trunk}\n"))
