"""Every use case runs against the live product, and really reaches its feature's operations."""

from collections.abc import Sequence

from hora.base.text import count
from hora.gates.api.documents import endpoints
from hora.gates.api.endpoint import signature
from hora.gates.api.proxy import Call
from hora.gates.site import Site
from hora.gates.suites import results, untested, walking_suite
from hora.gates.verdict import Promise, refuse
from hora.spec.model import Item
from hora.stack.processes import Checkout


def _unwalked(site: Site, promise: Promise, item: Item, calls: Sequence[Call]) -> str:
    own = {signature(endpoint.name) for endpoint in endpoints(promise.fragment)}
    made = [call for call in calls if item.id in call.test and call.operation in own]
    whose = f"#{promise.feature.id}'s operations"
    if own and not made:
        return f"The test of {item.id} called none of {whose} on the running server."
    # A landed feature's tests are frozen, and were held to the rules of their own landing.
    if made and promise is site.scope.own and all(call.status >= 400 for call in made):
        answers = ", ".join(sorted({f"{call.operation} with {call.status}" for call in made}))
        return (
            f"The calls of {item.id}'s test to {whose} were all refused: {answers}. One must be accepted. "
            "If the use case is about a refusal, also make the call without its cause."
        )
    return ""


def journeys(site: Site, checkout: Checkout) -> str:
    owed = [(promise, item) for promise in site.promises for item in promise.use_cases(checkout.name, checkout.origin)]
    if not owed:
        return ""
    found = results(site, checkout, suite := walking_suite(checkout))
    refuse(found.failures())
    refuse(untested((item for _, item in owed), found.cases, f"{suite.replace('_', ' ')} in {checkout.name}"))
    if suite == "test":
        return f"{count(len(owed), 'use case')} run as tests"
    refuse(problem for promise, item in owed if (problem := _unwalked(site, promise, item, found.calls)))
    return f"{count(len(owed), 'use case')} walked live, in {count(len(found.calls), 'call')} that fit the contract"
