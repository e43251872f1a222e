"""One user's records, tried as another user. The auditor writes the calls, and the engine makes them."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx

from hora.base.text import count, one_line
from hora.gates.api.client import connect, parse_body, send
from hora.gates.api.documents import endpoints, named, serving
from hora.gates.api.endpoint import Answer, Endpoint
from hora.gates.environment import Roles, sign_in
from hora.gates.site import Site
from hora.gates.verdict import Fault, refuse
from hora.stack.processes import Checkout

_SLOT = re.compile(r"\{(\w+)([+-]\d{1,4})?\}")


def _filled(value: Any, kept: Mapping[str, Any]) -> Any:
    def slot(found: re.Match[str]) -> Any:
        if found[1] == "today":
            return (datetime.now(UTC) + timedelta(days=int(found[2] or 0))).date().isoformat()
        return kept.get(found[1], found[0])

    if isinstance(value, dict):
        return {key: _filled(child, kept) for key, child in value.items()}
    if isinstance(value, list):
        return [_filled(child, kept) for child in value]
    if not isinstance(value, str):
        return value
    return slot(whole) if (whole := _SLOT.fullmatch(value)) else _SLOT.sub(lambda found: str(slot(found)), value)


def _pick(answer: Answer, path: str) -> Any:
    try:
        value = answer.body
        for key in path.split("."):
            value = value[int(key) if isinstance(value, list) else key]
    except (ValueError, LookupError, TypeError):
        raise Fault(f"the answer has nothing at {path}: {one_line(answer.text, 200)}") from None
    return value


class _NotFoundByAnyone(Fault):
    """The attempt met a 404, as a wrong id would, and so do the users who set the scene."""


def _operation(site: Site, call: Mapping[str, Any]) -> Endpoint | None:
    known = endpoints(site.scope.contract)
    if name := call.get("operation"):
        return named(known, name)
    return serving(known, call["method"], call["path"].partition("?")[0])


def _send(site: Site, client: httpx.Client, call: Mapping[str, Any]) -> Answer:
    endpoint, name = _operation(site, call), call.get("operation")
    if endpoint and name:
        return send(client, endpoint, call["path"], call["body"])
    if name:
        raise Fault(f"the contract has no operation called {name!r}")
    if not endpoint and not (site.backend and site.backend.origin.adopted):  # That may serve more than its contract.
        raise Fault(f"the contract has no operation at {call['method']} {call['path']}")
    answer = client.request(call["method"], call["path"], json=call["body"])
    return Answer(answer.status_code, parse_body(answer.content))


def _breach(site: Site, url: str, roles: Roles, trespass: Mapping[str, Any], *, new: bool) -> str:
    """What the trespasser got away with. Raises if the calls that set the scene do not work."""
    kept: dict[str, Any] = {}
    with ExitStack() as stack:
        clients: dict[tuple[str, int], httpx.Client] = {}

        def make(call: Mapping[str, Any]) -> Answer:
            who = (call["role"], call["user"])
            if call["role"] not in roles.roles:
                raise Fault(f"there is no role called {call['role']!r}")
            if who not in clients:
                clients[who] = stack.enter_context(connect(url))
                sign_in(site, clients[who], roles, call["role"], call["user"] - 1)
            return _send(site, clients[who], _filled(dict(call), kept))

        for call in trespass["setup"]:
            if not (answer := make(call)).ok:
                raise Fault(
                    f"{call.get('operation') or call['path']} answered {answer.status}: {one_line(answer.text, 200)}"
                )
            kept |= {name: _pick(answer, path) for name, path in call["keep"].items()}
        attempt, hidden = trespass["attempt"], str(_filled(trespass["hides"], kept))
        answer, sent = make(attempt), json.dumps(_filled([attempt["path"], attempt["body"]], kept), ensure_ascii=False)
        shown = hidden and any(form in answer.text for form in (hidden, json.dumps(hidden)[1:-1]))
        if shown and (answer.ok or hidden not in sent):  # A refusal may repeat what it was asked.
            return f"it answered {answer.status}, showing {hidden!r}"
        owners = [{**attempt, "role": call["role"], "user": call["user"]} for call in trespass["setup"]]
        if new and answer.status == 404 and owners and all(make(call).status == 404 for call in owners):
            raise _NotFoundByAnyone
    if answer.status in (403, 404):
        return ""
    if not answer.ok:
        raise Fault(f"the attempt answered {answer.status}, which shows nothing: {one_line(answer.text, 200)}")
    return "" if hidden else f"it answered {answer.status}"


def _try(site: Site, backend: Checkout, tried: Sequence[Mapping[str, Any]], *, all_must_run: bool) -> str:
    if not tried:
        return ""
    roles = next(iter(site.manifests(backend, "roles", Roles)), Roles("", {}))
    breaches, broken, in_vain, tried_for_real = [], [], dict[str, str](), set[str]()
    with site.live() as api:
        for trespass in tried:
            name = endpoint.name if (endpoint := _operation(site, trespass["attempt"])) else trespass["what"]
            try:
                if breach := _breach(site, api.traffic.url, roles, trespass, new=all_must_run):
                    breaches.append(f"This must be refused, but {breach}: {trespass['what']}")
                tried_for_real.add(name)
            except _NotFoundByAnyone:
                in_vain[name] = f"{name} was tried only on records that the users of the setup cannot find either."
            except Fault as fault:
                broken.append(f"This trespass could not be tried: {trespass['what']}: {fault}")
    broken += [problem for name, problem in in_vain.items() if name not in tried_for_real]
    site.facts["breaches", backend.name] = breaches
    refuse([*breaches, *(broken if all_must_run else [])])
    outdated = f", and {len(broken)} that the API has outgrown" if broken else ""
    return f"{count(len(tried) - len(broken), 'trespass', 'trespasses')} refused{outdated}"


def drafted(site: Site, backend: Checkout) -> str:
    return _try(site, backend, site.own.trespasses, all_must_run=True)


def trespasses(site: Site, backend: Checkout) -> str:
    """No implementer can mend an earlier audit's calls, so one that no longer runs is counted and does not block."""
    return _try(site, backend, [each for promise in site.promises for each in promise.trespasses], all_must_run=False)
