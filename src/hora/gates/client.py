"""The frontend's API client works against the stub, for every operation that the feature's screens call."""

from hora.base.text import count
from hora.gates.api.endpoint import signature
from hora.gates.messages import called_by_screens
from hora.gates.site import Site
from hora.gates.suites import results
from hora.gates.verdict import refuse
from hora.stack.handbook import has_stub
from hora.stack.processes import Checkout


def client(site: Site, frontend: Checkout) -> str:
    found, wanted = results(site, frontend, "test"), called_by_screens(site, frontend)
    refuse(found.failures())
    server = "stub" if has_stub(site.scope.origins, frontend.name) else "server"
    # The stub refuses only a request that does not fit the contract.
    called = {call.operation for call in found.calls if call.status < 400 or server != "stub"}
    refuse(
        f"No test called {e.name} on the {server} through the client, with a request that it accepts."
        for e in wanted
        if signature(e.name) not in called
    )
    return f"the client calls {count(len(wanted), 'operation')} on the {server}"
