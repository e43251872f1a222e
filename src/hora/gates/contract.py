"""The API that the server exports is the contract, with nothing undeclared."""

import json

from hora.base.text import count
from hora.gates.api.documents import endpoints, named
from hora.gates.api.meaning import differences, facts_of
from hora.gates.baseline import beside, sift
from hora.gates.site import Site
from hora.gates.verdict import Fault, refuse
from hora.stack import processes
from hora.stack.processes import Checkout


def _compare(site: Site, backend: Checkout, exported: bytes) -> tuple[list[str], str]:
    """The differences, and the operation that needs no entry in the contract, if the server has it."""
    problems: list[str] = []
    if backend.origin.graphql:
        from hora.gates.api.fields import READY
        from hora.gates.api.graphql import unsupported

        actual, problems = endpoints({"graphql": exported.decode()}), list(unsupported(exported.decode()))
        free = [e for e in actual if e.name == READY and facts_of(e) == {"kind": "query", "response 200": "boolean"}]
    else:
        actual = endpoints(json.loads(exported))
        free = [e for e in actual if e.name == f"GET {backend.origin.ready}"]
    wanted = endpoints(site.scope.contract)
    exempt = next((e for e in free if not named(wanted, e.name)), None)
    return [*problems, *differences(wanted, [e for e in actual if e is not exempt])], exempt.name if exempt else ""


def contract(site: Site, backend: Checkout) -> str:
    if "export_contract" not in backend.origin.commands:
        return "an exported API is absent, so only its answers are held to the contract"
    exported, process = processes.produce(backend, "export_contract", site.empty_data())
    if process.code:
        raise process.failure(f"exited with {process.code}")
    try:
        found, exempt = _compare(site, backend, exported)
    except (ValueError, LookupError, AttributeError, TypeError) as error:
        raise Fault(f"The exported API is not well-formed: {error!r}") from None
    found, old = sift(site, backend, "contract", found, str)
    refuse(found, "The server and the contract disagree. If the contract is what is wrong, ask for a contract-change.")
    declared = count(len(endpoints(site.scope.contract)), "operation")
    also = f", beside `{exempt}`, which no spec declares" if exempt else ""
    return f"the API matches the contract's {declared}{also}{beside(len(old), 'undeclared')}"
