"""The release branch, running with its services and seed data."""

import asyncio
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
from hora.flow.run import Product
from hora.flow.standing import Standing
from hora.gates.api.openapi import join
from hora.gates.environment import Roles
from hora.gates.site import Site
from hora.gates.verdict import Fault, Scope
from hora.records.store import Store
from hora.stack import processes, sandbox
from hora.stack.databases import named_server


@dataclass(frozen=True)
class Preview:
    addresses: dict[str, str]
    roles: dict[str, list[dict[str, Any]]]
    use_cases: list[str]


def _free_ports(first: int) -> Iterator[int]:
    for port in count(first):
        with suppress(OSError):
            socket.create_server(("127.0.0.1", port)).close()
            yield port


@contextmanager
def previewing(store: Store, port: int) -> Iterator[Preview]:
    standing = Standing.read(store)
    origins = preflight.origins_of(standing)
    product = Product(standing, origins, store.cache / "preview", 1)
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
                if "worker" in backend.origin.commands:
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
        accepted = (feature for feature in standing.spec.features if standing.accepted(feature.id))
        yield Preview(addresses, roles[0].roles if roles else {}, [i.text for f in accepted for i in f.use_cases])
