"""Every test passes, and every test that was ever accepted still runs."""

from hora.base.text import count
from hora.gates.junit import ITEM_ID
from hora.gates.site import Site
from hora.gates.suites import Suite, results
from hora.gates.verdict import refuse
from hora.stack.processes import Checkout


def _all_pass(site: Site, checkout: Checkout, suite: Suite) -> int:
    found = results(site, checkout, suite)
    refuse(found.failures())
    if suite == "test" or site.scope.whole:
        ran = {f"{suite} {case.stem}" for case in found.cases}
        owed = [name for name in site.scope.accepted_tests.get(checkout.name, ()) if name.startswith(f"{suite} ")]
        owed = [name for name in owed if site.scope.not_due.isdisjoint(ITEM_ID.findall(name))]
        refuse(f"The frozen test `{name.partition(' ')[2]}` no longer runs." for name in owed if name not in ran)
        refuse([f"`{suite}` of {checkout.name} ran no test."] if suite == "test" and not ran else [])
        site.facts[suite, checkout.name] = sorted(ran)
    return len(found.cases)


def tests(site: Site, checkout: Checkout) -> str:
    return f"{count(_all_pass(site, checkout, 'test'), 'test')} passed"


def live_tests(site: Site, checkout: Checkout) -> str:
    where = "in a browser" if checkout.origin.kind == "frontend" else "over HTTP"
    return f"{count(_all_pass(site, checkout, 'live_test'), 'live test')} passed {where}"


def still_owed(names: list[str], live_ids: set[str], retired: set[str]) -> list[str]:
    """A test goes away with its criterion, or by a ruling."""
    kept = (name for name in names if name.partition(" ")[2] not in retired)
    return [name for name in kept if not (ids := ITEM_ID.findall(name)) or live_ids.intersection(ids)]
