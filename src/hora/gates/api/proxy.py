"""The engine's own view of what tests do to a server: a proxy that holds every answer to the contract."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote, urlsplit

from hora.gates.api.client import parse_body
from hora.gates.api.documents import endpoints, serving
from hora.gates.api.endpoint import METHODS, Document, signature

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
    traffic, known = Traffic(), endpoints(contract)

    def note(method: str, path: str, sent: bytes, test: str, status: int, content: bytes) -> None:
        if endpoint := serving(known, method, path, parse_body(sent) if graphql else None):
            answer = endpoint.read(status, parse_body(content))
            traffic.calls.append(Call(test, signature(endpoint.name), answer.status))
            problem = endpoint.answer_misfit(answer)
        elif partial:
            return
        elif path == graphql:
            from hora.gates.api.fields import undeclared

            problem = undeclared(parse_body(sent), status, parse_body(content))
        elif path != ready and status not in (404, 405) and method != "OPTIONS":
            problem = f"{method} {path} answered {status}, but is not in the contract"
        else:
            return
        if problem and problem not in traffic.misfits:
            traffic.misfits.append(problem)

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

        def relay(self) -> None:
            headers = {key: value for key, value in self.headers.items() if key.lower() not in _HOP_HEADERS}
            # The server is not told which test calls it, or that any does.
            headers = {key: value for key, value in headers.items() if key.lower() != "x-hora-test"}
            upstream = HTTPConnection(urlsplit(server).netloc, timeout=60)
            try:
                upstream.request(self.command, self.path, (sent := self._request_body()) or None, headers)
                answer = upstream.getresponse()
                content = answer.read()
            except (OSError, HTTPException):
                self.send_error(502, "The server did not answer")
                return
            finally:
                upstream.close()
            test = unquote(self.headers.get("X-Hora-Test", ""))
            note(self.command, urlsplit(self.path).path, sent, test, answer.status, content)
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
