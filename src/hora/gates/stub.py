"""The stub answers every new operation over a socket, with data that fits the contract."""

from hora.base.text import count
from hora.gates.api.client import call, connect
from hora.gates.api.documents import endpoints
from hora.gates.site import Site
from hora.gates.verdict import refuse
from hora.stack.processes import Checkout


def stub(site: Site, backend: Checkout) -> str:
    new = endpoints(site.own.fragment)
    with site.stub() as api, connect(api.traffic.url) as client:
        statuses = {endpoint.name: str(call(client, endpoint).status) for endpoint in new}
    refuse(f"The stub answered {e.name} with {statuses[e.name]}." for e in new if statuses[e.name] not in e.successes)
    return f"the stub answers {count(len(new), 'operation')} as the contract says"
