"""Every protected operation refuses a caller with no credentials. A validation error is not a refusal."""

from hora.base.text import count
from hora.gates.api.client import call, connect
from hora.gates.api.documents import endpoints
from hora.gates.site import Site
from hora.gates.verdict import refuse
from hora.stack.processes import Checkout


def strangers(site: Site, backend: Checkout) -> str:
    protected = [endpoint for endpoint in endpoints(site.scope.contract) if endpoint.protected]
    with site.live(worker=False) as api, connect(api.traffic.url) as client:
        statuses = {}
        for endpoint in protected:
            client.cookies.clear()
            statuses[endpoint.name] = call(client, endpoint).status
        refuse(
            f"{name} is protected, but answered a caller with no credentials with {status} instead of 401."
            for name, status in statuses.items()
            if status != 401
        )
    return f"the server boots, and refuses strangers at {count(len(protected), 'protected operation')}"
