"""Each table that the feature declares is named in the product, so that a data model cannot pass unwritten."""

import re

from hora.gates.site import Site
from hora.gates.verdict import refuse
from hora.stack.processes import Checkout


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def tables(site: Site, backend: Checkout) -> str:
    missing = list(site.own.feature.tables)
    for path, text in site.sources(backend) if missing else ():
        if not backend.origin.holds(path, "tests", "runner", "dependencies"):
            letters = _letters(text)
            missing = [name for name in missing if _letters(name) not in letters]
    refuse(
        f"No migration or model names the table {name}. Create it. If it has another name, say so in a comment there."
        for name in missing
    )
    return ""
