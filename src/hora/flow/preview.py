"""The release branch, running with its services and seed data."""

import asyncio
import json
import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from hora.base.errors import CheckFailed, HoraError
from hora.flow import preflight
from hora.flow.interview.draft import standing_of
from hora.flow.run import Product
from hora.flow.standing import Standing, open_version
from hora.gates.api.documents import join
from hora.gates.environment import Roles
from hora.gates.site import Site
from hora.gates.verdict import Fault, Scope
from hora.records.store import Store
from hora.spec.resolve import load, versions
from hora.stack import processes, sandbox
from hora.stack.databases import named_server


@dataclass(frozen=True)
class Preview:
    version: str
    addresses: dict[str, str]
    sign_ins: dict[str, list[str]]  # For each role, what each of its users types.
    use_cases: dict[str, list[str]]  # By feature, for those that the release branch holds.


def sign_in_fields(body: Any, name: str = "") -> str:
    """A form has the fields, and not the objects that the API wraps them in."""
    if isinstance(body, dict):
        return ", ".join(filter(None, (sign_in_fields(value, key) for key, value in body.items())))
    return f"{name} {body if isinstance(body, str) else json.dumps(body)}".strip()


def _latest_built(store: Store) -> Standing:
    """A wish for the next version opens it, long before there is anything of it to run."""
    known = versions(store.root)
    earlier = reversed(known[: known.index(open_version(store)) + 1])
    planned = next((version for version in earlier if store.path(f"tasks/{version}/_plan.md").exists()), None)
    return Standing(store, load(store.root, planned)) if planned else standing_of(store)


def _use_cases(standing: Standing) -> dict[str, list[str]]:
    """A feature that was sent back is still on the release branch."""
    landed = (f for f in standing.spec.features if standing.accepted(f.id) or standing.task(f.id).history(stage="land"))
    return {feature.id: [item.text for item in feature.use_cases] for feature in landed if feature.use_cases}


def _free_ports(first: int) -> Iterator[int]:
    for port in count(first):
        with suppress(OSError):
            socket.create_server(("127.0.0.1", port)).close()
            yield port


@contextmanager
def previewing(store: Store, port: int) -> Iterator[Preview]:
    standing = _latest_built(store)
    origins = preflight.origins_of(standing)
    product = Product(standing, origins, store.cache / "preview", 1)
    if not (standing.backend or standing.frontends):
        raise HoraError(f"This code has no server to start. To try it, check out its branch {product.release}.")
    if not all((tips := product.tips()).values()):
        raise HoraError("There is nothing to preview yet. Run `hora` first.")

    async def furnish() -> Path:
        async with product.lab.bench(tips) as bench:
            return bench.path

    bench, ports, addresses = asyncio.run(furnish()), _free_ports(port), {}
    # The services must be reachable from the person's browser, so they get no sandbox, but no secrets either.
    kept, server = sandbox.environment("gate"), named_server(origins)
    os.environ.clear()
    os.environ.update(kept)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        site = stack.enter_context(closing(Site(Scope(origins, join([])), bench, scratch, "", server)))
        env, roles, first = dict(site.env), [], next(ports)
        try:
            if backend := site.backend:
                env |= site.copy_data(site.seeded(backend))
                has_jobs = backend.origin.adopted or any(feature.jobs for feature in standing.spec.features)
                if has_jobs and "worker" in backend.origin.commands:
                    stack.enter_context(processes.background(backend, "worker", env))
                env["HORA_API_URL"], _ = stack.enter_context(processes.service(backend, "serve", env))
                roles = site.manifests(backend, "roles", Roles)
            for number, name in enumerate(standing.frontends):
                site.build(frontend := site.checkouts[name])
                serving = processes.service(frontend, "serve", env, next(ports) if number else first)
                addresses[name], _ = stack.enter_context(serving)
        except (Fault, processes.CommandFailed) as fault:
            raise CheckFailed(str(fault)) from None
        addresses |= {"API": env["HORA_API_URL"]} if backend else {}
        sign_ins = {role: list(map(sign_in_fields, users)) for each in roles[:1] for role, users in each.roles.items()}
        yield Preview(standing.version, addresses, sign_ins, _use_cases(standing))
