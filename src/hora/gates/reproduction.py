"""A hotfix's test: it fails on an assertion while the bug is there, and passes once it is gone."""

from hora.base.text import count
from hora.gates.junit import Case
from hora.gates.site import Site
from hora.gates.suites import Suite, criterion_suites, run_suite
from hora.gates.verdict import refuse
from hora.stack.processes import Checkout


def _run(site: Site, checkout: Checkout) -> list[tuple[Suite, Case]]:
    mark, origin = site.own.feature.digests["test"], checkout.origin
    refuse(
        f"{path} holds {mark}. Only tests under {' '.join(origin.paths.get('acceptance', ()))} may: those are frozen."
        for path, text in site.sources(checkout)
        if mark in text and not origin.holds(path, "acceptance")
    )
    runs = {suite: run_suite(site, checkout, suite, only=[mark]) for suite in criterion_suites(checkout)}
    cases = [(suite, case) for suite, run in runs.items() for case in run.cases]
    refuse(str(case) for _, case in cases if mark not in case.name and case.outcome != "passed")  # It did not load.
    own = [(suite, case) for suite, case in cases if mark in case.name]
    refuse([] if own else [f"No test of {checkout.name} that ran carries {mark} in its name."])
    return own


def reproduces(site: Site, checkout: Checkout) -> str:
    cases = _run(site, checkout)
    caught = [case for _, case in cases if case.outcome == "failed on an assertion"]
    others = (str(case) for _, case in cases if case not in caught and case.outcome != "passed")
    refuse(others, "These did not fail on an assertion, which proves nothing:")
    refuse([] if caught else ["The test passes on the trunk, so it does not reproduce the bug."])
    site.facts["reproducing", checkout.name] = sorted({f"{suite} {case.stem}" for suite, case in cases})
    return f"{count(len(caught), 'test')} seen to fail on an assertion on the trunk"


def mended(site: Site, checkout: Checkout) -> str:
    refuse(str(case) for _, case in _run(site, checkout) if case.outcome != "passed")
    return "the hotfix's test passes"
