"""Answers operations from the examples in $HORA_STUB. Uses only the standard library, to start fast."""

import json
import os
import re
import socketserver
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

METHODS = ("GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH")
PARAMETER = re.compile(r"\{[^}]*\}")
Answer = tuple[int, bytes]


class Stub:
    def __init__(self, document: dict[str, Any], real: Iterable[tuple[str, str]] = ()) -> None:
        """`real` holds the app's methods and paths, so that a stubbed template hides no real literal path."""
        answers: dict[tuple[str, str], Answer | None] = {
            (method, PARAMETER.sub("{}", path)): None for method, path in real
        }
        for path, item in document.get("paths", {}).items():
            for method, operation in item.items():
                if method.upper() in METHODS:
                    answers[method.upper(), PARAMETER.sub("{}", path)] = example(document, operation)
        self._routes = [
            (method, re.compile("[^/]+".join(map(re.escape, path.split("{}")))), answers[method, path])
            for method, path in sorted(answers, key=lambda key: ["{" in part for part in key[1].split("/")])
        ]

    def answer(self, method: str, path: str) -> Answer | None:
        for known, pattern, answer in self._routes:
            if known == method and pattern.fullmatch(path):
                return answer
        return None


def stub_document() -> dict[str, Any]:
    path = os.environ.get("HORA_STUB")
    return json.loads(Path(path).read_bytes()) if path else {}


def example(document: dict[str, Any], operation: dict[str, Any]) -> Answer:
    for status, response in operation.get("responses", {}).items():
        if status.startswith("2"):
            media = resolve(document, response).get("content", {}).get("application/json", {})
            body = json.dumps(media["example"]).encode() if "example" in media else b""
            return int(status) if status.isdigit() else 200, body
    return 501, b'{"code": "not_implemented", "message": "The contract has no success response."}'


def resolve(document: dict[str, Any], node: dict[str, Any]) -> dict[str, Any]:
    while reference := node.get("$ref"):
        node = document
        for part in reference.split("/")[1:]:
            node = node[part.replace("~1", "/").replace("~0", "~")]
    return node


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128


def serve(stub: Stub, port: int) -> None:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def respond(self) -> None:
            self.discard_body()
            call = self.command, self.path.partition("?")[0]
            if call == ("GET", "/api/health"):
                status, body = 200, b'{"status": "ok"}'
            else:
                status, body = stub.answer(*call) or (404, b'{"code": "not_found", "message": "Not found."}')
            self.send_response(status)
            if status != 204:
                self.send_header("Content-Length", str(len(body)))
            if body:
                self.send_header("Content-Type", "application/json")
            self.end_headers()
            if self.command != "HEAD" and status != 204:
                self.wfile.write(body)

        def discard_body(self) -> None:
            if self.headers.get("Transfer-Encoding", "").lower() == "chunked":
                while size := int(self.rfile.readline().split(b";")[0], 16):
                    self.rfile.read(size + 2)
                self.rfile.readline()
            else:
                self.rfile.read(int(self.headers.get("Content-Length", 0)))

        do_GET = do_PUT = do_POST = do_DELETE = do_OPTIONS = do_HEAD = do_PATCH = respond

    with Server(("127.0.0.1", port), Handler) as server:
        server.serve_forever()


if __name__ == "__main__":
    serve(Stub(stub_document()), int(os.environ["HORA_PORT"]))
