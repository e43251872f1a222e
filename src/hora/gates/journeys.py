"""Every use case runs against the live product, and really reaches its feature's operations."""

from hora.base.text import count
from hora.gates.api.documents import endpoints
from hora.gates.api.endpoint import signature
from hora.gates.junit import ITEM_ID
from hora.gates.site import Site
from hora.gates.suites import results, untested, walking_suite
from hora.gates.verdict import refuse
from hora.stack.processes import Checkout


def journeys(site: Site, checkout: Checkout) -> str:
    owed = [(promise, item) for promise in site.promises for item in promise.use_cases(checkout.name, checkout.origin)]
    if not owed:
        return ""
    found = results(site, checkout, suite := walking_suite(checkout))
    refuse(found.failures())
    refuse(untested((item for _, item in owed), found.cases, f"{suite.replace('_', ' ')} in {checkout.name}"))
    if suite == "test":
        return f"{count(len(owed), 'use case')} run as tests"
    reached: dict[str, set[str]] = {}
    for call in found.calls:
        for item_id in ITEM_ID.findall(call.test):
            reached.setdefault(item_id, set()).add(call.operation)
    refuse(
        f"The test of {item.id} called none of #{promise.feature.id}'s operations on the running server."
        for promise, item in owed
        if (own := {signature(endpoint.name) for endpoint in endpoints(promise.fragment)})
        and not own & reached.get(item.id, set())
    )
    return f"{count(len(owed), 'use case')} walked live, in {count(len(found.calls), 'call')} that fit the contract"
