"""Every test passes, and every test that was ever accepted still runs."""

from hora.base.text import count
from hora.gates.baseline import beside, sift
from hora.gates.site import Site
from hora.gates.suites import Suite, results
from hora.gates.verdict import ITEM_ID, refuse
from hora.stack.processes import Checkout


def _all_pass(site: Site, checkout: Checkout, suite: Suite, noun: str, where: str = "") -> str:
    found = results(site, checkout, suite)
    refuse(found.failures())
    if suite == "test" or site.scope.whole:
        ran = {f"{suite} {case.stem}" for case in (*found.cases, *found.excused)}
        owed = [name for name in site.scope.accepted_tests.get(checkout.name, ()) if name.startswith(f"{suite} ")]
        owed = [name for name in owed if site.scope.not_due.isdisjoint(ITEM_ID.findall(name))]
        refuse(f"The frozen test `{name.partition(' ')[2]}` no longer runs." for name in owed if name not in ran)
        empty = [f"`{suite}` of {checkout.name} ran no test."] if suite == "test" and not ran else []
        refuse(sift(site, checkout, f"no_{suite}", empty, lambda _: "ran")[0])
        site.facts[suite, checkout.name] = sorted(ran)
    return f"{count(len(found.cases), noun)} passed{where}{beside(len(found.excused), 'failing or skipped')}"


def tests(site: Site, checkout: Checkout) -> str:
    return _all_pass(site, checkout, "test", "test")


def live_tests(site: Site, checkout: Checkout) -> str:
    if "live_test" not in checkout.origin.commands:
        return "live tests are absent"
    where = " in a browser" if checkout.origin.kind == "frontend" else " over HTTP"
    return _all_pass(site, checkout, "live_test", "live test", where)


def still_owed(names: list[str], live_ids: set[str], retired: set[str]) -> list[str]:
    """A test goes away with its criterion, or by a ruling."""
    kept = (name for name in names if name.partition(" ")[2] not in retired)
    return [name for name in kept if not (ids := ITEM_ID.findall(name)) or live_ids.intersection(ids)]
