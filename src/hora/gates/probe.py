"""A drafted handbook's commands show the engine a failing test, and its other commands run."""

from hora.gates.commands import serve, worker
from hora.gates.site import Site
from hora.gates.suites import Suite, run_suite
from hora.gates.verdict import refuse
from hora.stack import processes
from hora.stack.processes import Checkout

ASSERTS, THROWS, WALKS = "ac_000000", "ac_000001", "uc_000000"
_WANTED: tuple[tuple[Suite, str, str], ...] = (
    ("test", ASSERTS, "failed on an assertion"),
    ("test", THROWS, "failed"),
    ("live_test", WALKS, "failed on an assertion"),
)


def probe(site: Site, checkout: Checkout) -> str:
    """The handbook's probes are in the checkout. Each is run alone, as a criterion's tests will be."""
    for suite, item, outcome in (wanted for wanted in _WANTED if wanted[0] in checkout.origin.commands):
        found = run_suite(site, checkout, suite, only=[item])
        if {case.outcome for case in found.of(item)} != {outcome}:
            should = "an assertion" if "assertion" in outcome else "an error that `assertion` does not match"
            seen = [str(case) for case in found.of(item) or found.cases] or ["It ran no such test."]
            refuse(seen, f"`{suite}` of {checkout.name} must report a probe named with {item} as failing on {should}:")
    return "the probes' failures are reported, and told apart"


def others(site: Site, checkout: Checkout) -> str:
    """The commands that no gate of the baseline is sure to run."""
    commands = checkout.origin.commands
    for name in ("coverage", "imports"):
        if name in commands:
            processes.produce(checkout, name, site.empty_data())
    if checkout.origin.kind == "frontend":
        return f"it {serve(site, checkout)}"
    if "worker" in commands and checkout.origin.kind == "backend":
        return f"the worker {worker(site, checkout)}"
    return ""
