"""A criterion's test counts only once it has been seen to fail on an assertion."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from hora.base.text import count
from hora.gates.api.documents import endpoints
from hora.gates.junit import Case
from hora.gates.site import Site
from hora.gates.suites import criterion_suites, run_suite, untested
from hora.gates.verdict import Fault, refuse
from hora.stack.handbook import has_stub
from hora.stack.processes import Checkout


def _run(site: Site, checkout: Checkout, ids: list[str], *, stub: bool) -> list[Case]:
    runs = {suite: run_suite(site, checkout, suite, only=ids, stub=stub) for suite in criterion_suites(checkout)}
    site.facts.setdefault(("ran", checkout.name), {}).update(
        {item: sorted({f"{suite} {case.stem}" for suite, run in runs.items() for case in run.of(item)}) for item in ids}
    )
    return [case for run in runs.values() for case in run.cases]


def _caught(cases: list[Case], item_id: str) -> bool:
    return any(case.outcome == "failed on an assertion" for case in cases if item_id in case.ids)


def fails_on_stub(site: Site, checkout: Checkout) -> str:
    items = [item for item in site.own.criteria(checkout.name) if item.id in site.scope.unproven]
    if not items:
        return ""
    stubbed = has_stub(site.scope.origins, checkout.name)
    cases = _run(site, checkout, [item.id for item in items], stub=stubbed)
    refuse(str(case) for case in cases if not case.ids and case.outcome != "passed")  # A file did not load.
    refuse(untested(items, cases, f"test in {checkout.name}"))
    refuse(str(case) for case in cases if case.outcome == "was skipped")
    seen = [item.id for item in items if _caught(cases, item.id)]
    if not stubbed and checkout.origin.kind == "backend":
        seen = []  # Every test fails against an operation that is missing or not implemented.
    if stubbed and endpoints(site.own.fragment):
        broken = (case for case in cases if case.outcome == "failed" and not set(case.ids) & set(seen))
        refuse(map(str, broken), "Against the stub these failed, but not on an assertion, which proves nothing:")
    site.facts["seen", checkout.name] = seen
    against = "on the stub" if stubbed else "before the implementation"
    rest = f", and {len(items) - len(seen)} left for a break" if len(seen) < len(items) else ""
    return f"{count(len(seen), 'criterion', 'criteria')} seen to fail {against}{rest}"


def names_use_cases(site: Site, checkout: Checkout) -> str:
    """Cheaper than running them, and early enough for the test writer to be the one who mends it."""
    files = (path for path in site.tracked(checkout) if checkout.origin.holds(path, "acceptance"))
    text = b"".join((checkout.path / path).read_bytes() for path in files)
    use_cases = site.own.use_cases(checkout.name, checkout.origin)
    refuse(f"No test carries {i.id} in its name: {i.text}" for i in use_cases if i.id.encode() not in text)
    return ""


@contextmanager
def _broken(site: Site, checkout: Checkout, change: Mapping[str, str]) -> Iterator[None]:
    name = change["path"]
    path = checkout.path / name
    if name not in site.tracked(checkout) or path.is_symlink() or checkout.origin.holds(name, "tests", "runner"):
        raise Fault(f"The break for {change['id']} must change a file of the product, and {name} is not one.")
    before = path.read_bytes()
    if (times := before.count(change["find"].encode())) != 1:
        raise Fault(f"The break for {change['id']} must find its text once in {name}, and finds it {times} times.")
    path.write_bytes(before.replace(change["find"].encode(), change["replace"].encode()))
    try:
        site.forget()
        yield
    finally:
        path.write_bytes(before)


def catches_breaks(site: Site, checkout: Checkout) -> str:
    """Changes the checkout for a while, so it runs with no other gate."""
    items = [item for item in site.own.criteria(checkout.name) if item.id in site.scope.unproven]
    breaks, problems = {change["id"]: change for change in site.scope.breaks}, []
    seen: list[str] = []
    site.facts["seen", checkout.name] = seen
    for item in items:
        if item.id not in breaks:
            problems.append(f"{item.id} has no break: {item.text}")
            continue
        with _broken(site, checkout, breaks[item.id]):
            cases = _run(site, checkout, [item.id], stub=False)
        if _caught(cases, item.id):
            seen.append(item.id)
        else:
            happened = "\n".join(map(str, cases))
            problems.append(f"No test of {item.id} caught its break on an assertion: {item.text}\n{happened}")
    refuse(problems)
    return f"{count(len(seen), 'criterion', 'criteria')} seen to catch a break" if seen else ""
