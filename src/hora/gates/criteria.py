"""Every criterion has a test that ran and passed."""

from hora.base.text import count
from hora.gates.site import Site
from hora.gates.suites import criterion_suites, results, untested
from hora.gates.verdict import refuse
from hora.stack.processes import Checkout


def criteria(site: Site, checkout: Checkout) -> str:
    items = [item for promise in site.promises for item in promise.criteria(checkout.name)]
    if not items:
        return ""
    runs = [results(site, checkout, suite) for suite in criterion_suites(checkout)]
    for run in runs:
        refuse(run.failures())
    refuse(untested(items, (case for run in runs for case in run.cases), f"test in {checkout.name}"))
    return f"{count(len(items), 'criterion', 'criteria')} backed by passing tests"
