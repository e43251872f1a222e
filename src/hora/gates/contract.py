"""The API that the server exports is the contract, with nothing undeclared."""

import json

from hora.base.text import count
from hora.gates.api.meaning import differences
from hora.gates.api.openapi import endpoints
from hora.gates.site import Site
from hora.gates.verdict import Fault, refuse
from hora.stack import processes
from hora.stack.processes import Checkout


def contract(site: Site, backend: Checkout) -> str:
    exported, process = processes.produce(backend, "export_contract", site.empty_data())
    if process.code:
        raise process.failure(f"exited with {process.code}")
    try:
        found = differences(site.scope.contract, json.loads(exported), f"GET {backend.origin.ready}")
    except (ValueError, LookupError, AttributeError, TypeError) as error:
        raise Fault(f"The exported API is not well-formed OpenAPI: {error!r}") from None
    refuse(found, "The server and the contract disagree. If the contract is what is wrong, ask for a contract-change.")
    return f"the API matches the contract's {count(len(endpoints(site.scope.contract)), 'operation')}"
