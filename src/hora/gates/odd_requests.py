"""Requests generated from the contract meet no 5xx, and every answer to them fits the contract.

Each differs from the operation's example in one value. The same contract always gives the same requests.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import httpx

from hora.base.text import count, one_line
from hora.gates.api.client import connect, send
from hora.gates.api.documents import endpoints, named
from hora.gates.api.endpoint import Endpoint, json_content
from hora.gates.environment import Roles, sign_in
from hora.gates.site import Site
from hora.stack.processes import Checkout

_TEXTS = ("", " ", "x" * 5000, "\0", "'\"<%_\\>", "日本語🙂", "0001-01-01", "9999-12-31", "2021-02-30", "99:99")
_NUMBERS = (0, -1, 1.5, 2**31, 2**63, 10**30)
_MOST = 400  # For one operation.


@dataclass(frozen=True)
class _Request:
    change: str
    target: str
    body: Any


def _odd(value: Any, place: str) -> Iterator[tuple[str, Any]]:
    """The value with one thing changed, and where."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield f"no {place}.{key}", {name: other for name, other in value.items() if name != key}
            yield from ((where, value | {key: odd}) for where, odd in _odd(child, f"{place}.{key}"))
    elif isinstance(value, list) and value:
        yield from ((where, [odd, *value[1:]]) for where, odd in _odd(value[0], f"{place}[0]"))
    own: tuple[Any, ...] = _TEXTS if isinstance(value, str) else _NUMBERS if isinstance(value, int | float) else ({},)
    for odd in (*own, None, list[Any](), 7 if isinstance(value, str) else "seven"):
        yield f"{place} = {one_line(json.dumps(odd), 40)}", odd


def _requests(endpoint: Endpoint) -> Iterator[_Request]:
    target, body = endpoint.example_target(), json_content(endpoint.body).get("example")
    for parameter in (p for p in endpoint.parameters if "example" in p and p["in"] in ("path", "query")):
        for change, odd in _odd(parameter["example"], parameter["name"]):
            # Anything else would name another route, or be no value that a URL can carry.
            if isinstance(odd, str | int | float) and (str(odd).strip() or parameter["in"] == "query"):
                yield _Request(change, endpoint.example_target({parameter["name"]: odd}), body)
    if body is not None:
        yield from (_Request(change, target, odd) for change, odd in _odd(body, "body"))
    yield _Request("the example", target, body)


def _problems(client: httpx.Client, endpoint: Endpoint) -> list[str]:
    answers = (
        (request, send(client, endpoint, request.target, request.body))
        for request, _ in zip(_requests(endpoint), range(_MOST), strict=False)
    )
    return [
        problem and f"With {request.change}: {problem}"
        for request, answer in answers
        for problem in [endpoint.answer_misfit(answer)]
    ]


def odd_requests(site: Site, backend: Checkout) -> str:
    # As the whole contract has them, since another feature may have added to their types.
    known = {endpoint.name: endpoint for endpoint in endpoints(site.scope.contract)}
    names = dict.fromkeys(endpoint.name for promise in site.promises for endpoint in endpoints(promise.fragment))
    owed = [known[name] for name in names]
    if not owed:
        return ""
    roles = next(iter(site.manifests(backend, "roles", Roles)), None)
    found: list[str] = []
    with site.live(worker=False) as api:
        # Wrong passwords may lock an account, so signing in is tried last.
        for endpoint in sorted(owed, key=lambda each: bool(roles and named([each], roles.sign_in))):
            for role in roles.roles if roles and endpoint.protected else [""]:
                with connect(api.traffic.url) as client:
                    if roles and role:
                        sign_in(site, client, roles, role, 0)
                    found += _problems(client, endpoint)
        if any(found):
            api.traffic.misfits[:] = filter(None, found)  # The same faults, with the requests that caused them.
    return f"{count(len(found), 'generated request')} answered as the contract says"
