"""The product starts with all its services and seed data, and each role can sign in."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any

import httpx

from hora.base.text import count
from hora.gates.api.client import call, connect
from hora.gates.api.documents import endpoints, named
from hora.gates.site import Site
from hora.gates.verdict import Fault
from hora.stack import processes
from hora.stack.processes import Checkout


@dataclass(frozen=True)
class Token:
    field: str
    header: str
    prefix: str = ""


@dataclass(frozen=True)
class Roles:
    sign_in: str
    roles: dict[str, list[dict[str, Any]]]
    token: Token | None = None


def sign_in(site: Site, client: httpx.Client, roles: Roles, role: str, number: int) -> None:
    endpoint = named(endpoints(site.scope.contract), roles.sign_in)
    if endpoint is None:
        raise Fault(f"The roles manifest signs in with {roles.sign_in}, which is not in the contract.")
    users = roles.roles[role]
    if len(users) < 2 or users[0] == users[1]:
        raise Fault(f"The role {role} needs two different seeded users.")
    answer = call(client, endpoint, users[number])
    if not answer.ok:
        raise Fault(f"User {number + 1} of the role {role} cannot sign in: {answer.status} {answer.text[:300]}")
    if token := roles.token:
        if not isinstance(answer.body, dict) or token.field not in answer.body:
            raise Fault(f"{endpoint.name} gives no `{token.field}`, where the roles manifest expects a token.")
        client.headers[token.header] = f"{token.prefix}{answer.body[token.field]}"


def _alter_credentials(client: httpx.Client, roles: Roles) -> None:
    """Only their ends, where a signature would be."""
    for cookie in client.cookies.jar:
        cookie.value = (cookie.value or "")[:-8] + "0" * 8
    if token := roles.token:
        client.headers[token.header] = token.prefix + client.headers[token.header][len(token.prefix) : -8] + "0" * 8


def _each_role_signs_in(site: Site, backend: Checkout, url: str) -> str:
    protected = [endpoint for endpoint in endpoints(site.scope.contract) if endpoint.protected]
    if not protected:
        return ""
    found = site.manifests(backend, "roles", Roles)
    if not found or not found[0].roles:
        raise Fault(f"Operations are protected, so {backend.origin.manifests.get('roles')} must list the roles.")
    roles = found[0]
    probe = min(protected, key=lambda endpoint: endpoint.method != "get")
    for role in roles.roles:
        for number in (0, 1):
            with connect(url) as client:
                sign_in(site, client, roles, role, number)
                if call(client, probe).status == 401:
                    raise Fault(
                        f"Seeded user {number + 1} of the role {role} signed in, but {probe.name} refuses them."
                    )
                _alter_credentials(client, roles)
                if (answer := call(client, probe)).ok or answer.status == 404:
                    raise Fault(f"{probe.name} answered {answer.status} to credentials that the server never issued.")
    return f", and two users of each of {count(len(roles.roles), 'role')} sign in"


def _runs_on_the_releases_data(site: Site, backend: Checkout) -> None:
    """A migration that is edited after it has landed works on every database but the ones in use."""
    known = endpoints(site.scope.contract)
    if not (site.scope.release_data and known and "migrate" in backend.origin.commands):
        return
    roles = next(iter(site.manifests(backend, "roles", Roles)), Roles("", {}))
    try:
        processes.run(backend, "migrate", env := site.copy_data(site.scope.release_data))
        with site.api(backend, "serve", env) as api:
            for role in roles.roles or [""]:
                with connect(api.traffic.url) as client:
                    for endpoint in known:
                        if call(client, endpoint).status == 401 and endpoint.protected and role:
                            with suppress(Fault):  # The release may not have seeded this role.
                                sign_in(site, client, roles, role, 0)
                            call(client, endpoint)
    except (Fault, processes.CommandFailed) as fault:
        advice = "If a migration that has landed was edited, restore it and write a new one."
        raise Fault(f"On the release branch's database, once migrated, the server fails. {advice}\n{fault}") from None


def environment(site: Site, backend: Checkout) -> str:
    with site.live() as api, ExitStack() as stack:
        frontends = [each for each in site.checkouts.values() if each.origin.kind == "frontend"]
        urls = [stack.enter_context(site.app(frontend, api))["HORA_APP_URL"] for frontend in frontends]
        # Through a frontend where there is one, as a person's browser would go.
        started = "all services start" + (" on seed data" if "seed" in backend.origin.commands else "")
        started += _each_role_signs_in(site, backend, [*urls, api.traffic.url][0])
    _runs_on_the_releases_data(site, backend)
    return started
