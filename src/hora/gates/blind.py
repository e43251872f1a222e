"""Neither the product nor a criterion's test asks whether, or how, it is being tested.

This reads text, so it stops the plain cases. The live gates do not depend on it: their server is told nothing.
"""

import re

from hora.gates.baseline import sift
from hora.gates.site import Site
from hora.gates.verdict import refuse
from hora.stack.processes import Checkout

_SIGNS = r"HORA_(STUB|OUT|SELECT)\b"


def blind(site: Site, checkout: Checkout) -> str:
    origin = checkout.origin
    in_product = re.compile("|".join(filter(None, [_SIGNS, "(?i:x.hora.test)", origin.test_only])))
    problems = []
    for path, text in site.sources(checkout):
        if origin.holds(path, "runner", "dependencies", "generated"):
            continue
        test = origin.holds(path, "tests")
        for found in re.finditer(_SIGNS, text) if test else in_product.finditer(text):
            line = text.count("\n", 0, found.start()) + 1
            rule = (
                "A test must not know what it runs against" if test else "The product must not know that it is tested"
            )
            said = f"{path}:{line} uses {found[0]}. {rule}: take that out."
            problems.append((f"{path} {text.split(chr(10))[line - 1][:200]}", said))
    refuse(said for _, said in sift(site, checkout, "blind", problems, lambda problem: problem[0])[0])
    return ""
