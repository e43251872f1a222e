"""Lines that silence a linter or a scanner, and that came in by hand, past every reviewer."""

import re
from collections.abc import Iterator

from hora.flow.run import Product
from hora.flow.verify.gap import Gap, waivable


def silenced(product: Product, name: str, between: tuple[str, str], tip: str) -> Iterator[Gap]:
    """Those that were added `between` two landings, and are still there."""
    repo, pattern = product.repos[name], product.origins[name].suppression
    for path, line in repo.added_lines(*between, ["."], "--find-renames") if pattern else ():
        if re.search(pattern, added := line.strip()) and not path.endswith(".md"):
            text = f"This silences a checker, and no reviewer has seen it: {name}/{path}: {added[:200]}"
            if added in repo.run("show", f"{tip}:{path}", allow=(0, 128)).stdout:
                yield waivable(text, name, path, added)
