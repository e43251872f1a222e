"""The API that the server exports is the contract, with nothing undeclared."""

import json

from hora.base.text import count
from hora.gates.api.documents import endpoints
from hora.gates.api.meaning import differences, facts_of
from hora.gates.baseline import beside, sift
from hora.gates.site import Site
from hora.gates.verdict import Fault, refuse
from hora.stack import processes
from hora.stack.processes import Checkout


def _differences(site: Site, backend: Checkout, exported: bytes) -> list[str]:
    if not backend.origin.graphql:
        return differences(site.scope.contract, json.loads(exported), f"GET {backend.origin.ready}")
    from hora.gates.api.fields import READY
    from hora.gates.api.graphql import unsupported

    actual = {"graphql": exported.decode()}
    probes = (field for field in endpoints(actual) if field.name == READY)
    plain = all(facts_of(field) == {"kind": "query", "response 200": "boolean"} for field in probes)
    return [*unsupported(actual["graphql"]), *differences(site.scope.contract, actual, READY if plain else "")]


def contract(site: Site, backend: Checkout) -> str:
    if "export_contract" not in backend.origin.commands:
        return "an exported API is absent, so only its answers are held to the contract"
    exported, process = processes.produce(backend, "export_contract", site.empty_data())
    if process.code:
        raise process.failure(f"exited with {process.code}")
    try:
        found = _differences(site, backend, exported)
    except (ValueError, LookupError, AttributeError, TypeError) as error:
        raise Fault(f"The exported API is not well-formed: {error!r}") from None
    found, old = sift(site, backend, "contract", found, str)
    refuse(found, "The server and the contract disagree. If the contract is what is wrong, ask for a contract-change.")
    declared = count(len(endpoints(site.scope.contract)), "operation")
    return f"the API matches the contract's {declared}{beside(len(old), 'undeclared')}"
