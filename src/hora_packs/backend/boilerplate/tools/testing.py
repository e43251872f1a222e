"""The clients behind the test fixtures."""

import asyncio
import os
from collections.abc import Callable
from typing import Any

import httpx

from tools.stub import Stub
from tools.stub_server import stub_document


class InProcess(httpx.BaseTransport):
    """Calls the app without a socket. The operations that `stub` knows never reach the app."""

    def __init__(
        self,
        app: Any,
        stub: Stub | None = None,
        before: Callable[[], None] | None = None,
        *,
        reraise: bool = True,
    ) -> None:
        self._transport = httpx.ASGITransport(app, raise_app_exceptions=reraise)
        self._stub = stub
        self._before = before

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        if self._before:
            self._before()
        path = request.url.raw_path.decode().partition("?")[0]
        if self._stub and (answer := self._stub.answer(request.method, path)):
            status, body = answer
            return httpx.Response(
                status, content=body, headers={"Content-Type": "application/json"} if body else {}
            )
        request.read()
        return asyncio.run(self._call(request))

    async def _call(self, request: httpx.Request) -> httpx.Response:
        response = await self._transport.handle_async_request(request)
        return httpx.Response(response.status_code, headers=response.headers, content=await response.aread())


def stub_for(app: Any) -> Stub | None:
    if not os.environ.get("HORA_STUB"):
        return None
    from fastapi.routing import iter_route_contexts

    routes = iter_route_contexts(app.routes)
    return Stub(
        stub_document(), [(method, route.path or "") for route in routes for method in route.methods or ()]
    )


def send_sign_in(client: httpx.Client, operation: str, body: dict[str, Any]) -> Any:
    method, path = operation.split()
    response = client.request(method, path, json=body)
    if not response.is_success:
        raise RuntimeError(f"A seeded user could not sign in: {response.status_code} {response.text}")
    return response.json() if response.content else None
