"""Lines that silence a linter or a scanner, and that came in by hand, past every reviewer."""

import re
from collections.abc import Iterator

from hora.flow.run import Product
from hora.flow.verify.gap import Gap, waivable


def silenced(product: Product, name: str, between: tuple[str, str], tip: str) -> Iterator[Gap]:
    """Those that were added `between` two landings, and are still there."""
    repo, pattern, path = product.repos[name], product.origins[name].suppression, ""
    for line in repo.diff(*between, ["."], "-U0", "--find-renames").splitlines() if pattern else ():
        path = line[6:].rstrip("\t") if line.startswith("+++ b/") else path
        if line.startswith("+") and re.search(pattern, added := line[1:].strip()) and not path.endswith(".md"):
            text = f"This silences a checker, and no reviewer has seen it: {name}/{path}: {added[:200]}"
            if added in repo.run("show", f"{tip}:{path}", allow=(0, 128)).stdout:
                yield waivable(text, name, path, added)
