"""Answers operations from the examples in $HORA_STUB. Loads neither Django nor the app, to start fast."""

import json
import os
import socketserver
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from graphql import GraphQLSchema, build_ast_schema, graphql_sync, parse


class Stub:
    def __init__(self, document: dict[str, Any]) -> None:
        self.results = {name: each.get("result") for name, each in document.get("operations", {}).items()}
        self.schema = _with_ready(document.get("graphql") or "")

    def answer(self, body: bytes) -> tuple[int, Any]:
        try:
            sent = json.loads(body)
            result = graphql_sync(
                self.schema,
                sent["query"],
                root_value={"ready": True, **self.results},
                variable_values=sent.get("variables"),
                operation_name=sent.get("operationName"),
            )
        except (ValueError, TypeError, KeyError):
            return 400, {"errors": [{"message": "Send a JSON object with `query`."}]}
        return 200, result.formatted


def _with_ready(sdl: str) -> GraphQLSchema:
    """A contract may have no query, and a schema needs one."""
    schema = build_ast_schema(parse(sdl)) if sdl.strip() else None
    query = schema.query_type if schema else None
    if schema and query and "ready" in query.fields:
        return schema
    return build_ast_schema(parse(f"{sdl}\n{'extend ' if query else ''}type Query {{ ready: Boolean! }}"))


def load_stub() -> Stub:
    path = os.environ.get("HORA_STUB")
    return Stub(json.loads(Path(path).read_bytes()) if path else {})


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128


def serve(stub: Stub, port: int) -> None:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def respond(self) -> None:
            sent = self.read_body()
            match self.command, self.path.partition("?")[0]:
                case "GET", "/api/health":
                    status, answer = 200, {"status": "ok"}
                case "POST", "/api/graphql":
                    status, answer = stub.answer(sent)
                case _:
                    status, answer = 404, {"errors": [{"message": "Not found."}]}
            body = json.dumps(answer).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def read_body(self) -> bytes:
            if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
                return self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = b""
            while size := int(self.rfile.readline().split(b";")[0], 16):
                body += self.rfile.read(size + 2)[:size]
            self.rfile.readline()
            return body

        do_GET = do_POST = respond

    with Server(("127.0.0.1", port), Handler) as server:
        server.serve_forever()


if __name__ == "__main__":
    serve(load_stub(), int(os.environ["HORA_PORT"]))
