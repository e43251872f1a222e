"""The engine's own view of what tests do to a server: a proxy that holds every answer to the contract."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from hora.gates.api.client import parse_body
from hora.gates.api.documents import endpoints, named, serving
from hora.gates.api.endpoint import METHODS, Answer, Document, Endpoint, json_content, signature
from hora.gates.api.values import surplus

_HOP_HEADERS = {"connection", "keep-alive", "transfer-encoding", "content-length", "accept-encoding"}


@dataclass(frozen=True)
class Call:
    test: str
    operation: str  # Its signature.
    status: int


@dataclass
class Traffic:
    url: str = ""
    calls: list[Call] = field(default_factory=list)
    misfits: list[str] = field(default_factory=list)


@contextmanager
def watch(
    server: str, contract: Document, ready: str, graphql: str = "", *, partial: bool = False
) -> Iterator[Traffic]:
    """`ready` and `graphql` are the handbook's paths. A `partial` contract leaves out operations of adopted code."""
    traffic, known, asks_if_ready = Traffic(), endpoints(contract), (("GET", ready), ("HEAD", ready))

    def hold(endpoint: Endpoint, answer: Answer, test: str) -> str:
        traffic.calls.append(Call(test, signature(endpoint.name), answer.status))
        if (problem := endpoint.answer_misfit(answer)) or partial:
            return problem
        schema = json_content(endpoint.successes.get(str(answer.status), {})).get("schema")
        extra = surplus(endpoint.document, schema, answer.body)
        return extra and f"{endpoint.name} answered with {extra}, which is not in the contract"

    def problems(method: str, target: str, sent: bytes, test: str, status: int, body: Any) -> Iterator[str]:
        address = urlsplit(target)
        if graphql and address.path == graphql:
            from hora.gates.api.fields import one_by_one, undeclared

            for name, alone in one_by_one(parse_body(sent) or dict(parse_qsl(address.query)), body):
                if endpoint := named(known, name):
                    yield hold(endpoint, endpoint.read(status, alone), test)
                elif not partial:
                    yield undeclared(name, status, alone)
        elif endpoint := serving(known, method, address.path):
            yield hold(endpoint, endpoint.read(status, body), test)
        elif not (partial or status in (404, 405) or method == "OPTIONS" or (method, address.path) in asks_if_ready):
            yield f"{method} {address.path} answered {status}, but is not in the contract"

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def _request_body(self) -> bytes:
            if "chunked" not in self.headers.get("Transfer-Encoding", ""):
                return self.rfile.read(int(self.headers.get("Content-Length") or 0))
            body = b""
            while size := int(self.rfile.readline().split(b";")[0], 16):
                body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
            return body

        def _note(self, sent: bytes, status: int, content: bytes) -> None:
            test = unquote(self.headers.get("X-Hora-Test", ""))
            for problem in problems(self.command, self.path, sent, test, status, parse_body(content)):
                if problem and problem not in traffic.misfits:
                    traffic.misfits.append(problem)

        def relay(self) -> None:
            headers = {key: value for key, value in self.headers.items() if key.lower() not in _HOP_HEADERS}
            # The server is not told which test calls it, or that any does.
            headers = {key: value for key, value in headers.items() if key.lower() != "x-hora-test"}
            upstream, sent = HTTPConnection(urlsplit(server).netloc, timeout=60), self._request_body()
            try:
                upstream.request(self.command, self.path, sent or None, headers)
                answer = upstream.getresponse()
                content = answer.read()
            except (OSError, HTTPException):
                self._note(sent, 502, b"The server did not answer")
                self.send_error(502, "The server did not answer")
                return
            finally:
                upstream.close()
            self._note(sent, answer.status, content)
            self.send_response_only(answer.status)
            for key, value in answer.getheaders():
                if key.lower() not in _HOP_HEADERS:
                    self.send_header(key, value)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def handle(self) -> None:
            with suppress(ConnectionError):  # A browser drops its requests when it leaves a page.
                super().handle()

        def log_message(self, format: str, *args: Any) -> None:
            """Failures reach the worker through the tests."""

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    for method in METHODS:
        setattr(Handler, f"do_{method.upper()}", Handler.relay)
    with Server(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        traffic.url = f"http://127.0.0.1:{proxy.server_port}"
        try:
            yield traffic
        finally:
            proxy.shutdown()
