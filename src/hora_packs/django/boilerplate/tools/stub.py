"""Answers operations from the examples in $HORA_STUB. Loads neither Django nor the app, to start fast."""

import json
import sys
from pathlib import Path
from typing import Any

from graphql import GraphQLSchema, build_ast_schema, graphql_sync, parse


class Stub:
    def __init__(self, document: dict[str, Any]) -> None:
        self.results = {name: each.get("result") for name, each in document.get("operations", {}).items()}
        self.schema = _with_ready(document.get("graphql") or "")

    def answer(self, body: bytes) -> tuple[int, bytes]:
        try:
            sent = json.loads(body)
            result = graphql_sync(
                self.schema,
                sent["query"],
                root_value=self.results,
                variable_values=sent.get("variables"),
                operation_name=sent.get("operationName"),
            )
        except (ValueError, TypeError, KeyError):
            return 400, b'{"errors": [{"message": "Send a JSON object with `query`."}]}'
        return 200, json.dumps(result.formatted).encode()


def _with_ready(sdl: str) -> GraphQLSchema:
    """A contract may have no query, and a schema needs one."""
    schema = build_ast_schema(parse(sdl)) if sdl.strip() else None
    if schema and schema.query_type:
        return schema
    return build_ast_schema(parse(f"{sdl}\ntype Query {{ ready: Boolean! }}"))


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1]))  # Python is run in isolated mode, which leaves it out.
    from tools.stub_server import serve, stub_document

    stub = Stub(stub_document())
    serve(lambda *call: stub.answer(call[2]) if call[:2] == ("POST", "/api/graphql") else None)
