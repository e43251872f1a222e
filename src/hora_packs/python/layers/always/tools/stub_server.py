"""The HTTP side of the stub. Uses only the standard library, to start fast."""

import json
import os
import socketserver
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

Answer = tuple[int, bytes]


def stub_document() -> dict[str, Any]:
    path = os.environ.get("HORA_STUB")
    return json.loads(Path(path).read_bytes()) if path else {}


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128


def serve(answer: Callable[[str, str, bytes], Answer | None]) -> None:
    """`answer` takes the method, the path and the body."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def respond(self) -> None:
            call, sent = (self.command, self.path.partition("?")[0]), self.read_body()
            if call == ("GET", "/api/health"):
                status, body = 200, b'{"status": "ok"}'
            else:
                status, body = answer(*call, sent) or (404, b'{"code": "not_found", "message": "Not found."}')
            self.send_response(status)
            if status != 204:
                self.send_header("Content-Length", str(len(body)))
            if body:
                self.send_header("Content-Type", "application/json")
            self.end_headers()
            if self.command != "HEAD" and status != 204:
                self.wfile.write(body)

        def read_body(self) -> bytes:
            if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
                return self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = b""
            while size := int(self.rfile.readline().split(b";")[0], 16):
                body += self.rfile.read(size + 2)[:size]
            self.rfile.readline()
            return body

        do_GET = do_PUT = do_POST = do_DELETE = do_OPTIONS = do_HEAD = do_PATCH = respond

    with Server(("127.0.0.1", int(os.environ["HORA_PORT"])), Handler) as server:
        server.serve_forever()
