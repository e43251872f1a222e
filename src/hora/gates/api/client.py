"""Calling a server as an ordinary HTTP client would."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from hora.gates.api.openapi import Endpoint, json_content
from hora.gates.verdict import Fault


@contextmanager
def connect(url: str) -> Iterator[httpx.Client]:
    # The address is plain HTTP on loopback, and loading certificates would cost more than the calls.
    with httpx.Client(base_url=url, trust_env=False, verify=False, timeout=30) as client:
        try:
            yield client
        except httpx.TransportError as error:
            raise Fault(f"{error.request.method} {error.request.url.path} got no answer: {error!r}") from None


def call(client: httpx.Client, endpoint: Endpoint, body: Any = None) -> httpx.Response:
    """Makes the contract's example request, with `body` in place of the example's if it is given."""
    example = json_content(endpoint.body).get("example")
    return client.request(endpoint.method, endpoint.example_target(), json=example if body is None else body)
