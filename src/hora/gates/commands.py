"""Commands that a baseline does not reach, each held to what the handbook's format says of it."""

from hora.gates.site import Site
from hora.gates.suites import Suite, run_suite
from hora.gates.verdict import Fault
from hora.stack import processes
from hora.stack.processes import Checkout

_WORKER_SECONDS = 2


def stub(site: Site, _backend: Checkout) -> str:
    with site.stub():
        return "starts with no operations"


def worker(site: Site, backend: Checkout) -> str:
    with processes.background(backend, "worker", site.copy_data(site.seeded(backend))) as process:
        process.wait(_WORKER_SECONDS)
    return f"still runs after {_WORKER_SECONDS} seconds"


def serve(site: Site, checkout: Checkout) -> str:
    with site.live(worker=False) as api:
        if checkout.origin.kind == "frontend":
            with site.app(checkout, api):
                pass
    return f"answers GET {checkout.origin.ready}"


def selection(site: Site, checkout: Checkout) -> str:
    suites: tuple[Suite, ...] = ("test", "live_test")
    for suite in (suite for suite in suites if suite in checkout.origin.commands):
        if cases := run_suite(site, checkout, suite, only=["ac_000000"]).cases:
            raise Fault(f"$HORA_SELECT named an id that no test has, but `{suite}` ran {cases[0].name}.")
    return "an id that no test has selects none"
