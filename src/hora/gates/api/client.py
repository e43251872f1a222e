"""Calling a server as an ordinary HTTP client would."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from hora.gates.api.endpoint import Answer, Endpoint, json_content
from hora.gates.verdict import Fault


@contextmanager
def connect(url: str) -> Iterator[httpx.Client]:
    # The address is plain HTTP on loopback, and loading certificates would cost more than the calls.
    with httpx.Client(base_url=url, trust_env=False, verify=False, timeout=30) as client:
        try:
            yield client
        except httpx.TransportError as error:
            raise Fault(f"{error.request.method} {error.request.url.path} got no answer: {error!r}") from None


def parse_body(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return content.decode(errors="replace") or None


def send(client: httpx.Client, endpoint: Endpoint, target: str, body: Any) -> Answer:
    method, target, payload = endpoint.request(target, body)
    answer = client.request(method, target, json=payload)
    return endpoint.read(answer.status_code, parse_body(answer.content))


def call(client: httpx.Client, endpoint: Endpoint, body: Any = None) -> Answer:
    """Makes the contract's example request, with `body` in place of the example's if it is given."""
    example = json_content(endpoint.body).get("example")
    return send(client, endpoint, endpoint.example_target(), example if body is None else body)
