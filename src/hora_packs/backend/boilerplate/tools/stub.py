"""Answers operations from the examples in $HORA_STUB. Uses only the standard library, to start fast."""

import json
import re
import sys
from collections.abc import Iterable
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


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1]))  # Python is run in isolated mode, which leaves it out.
    from tools.stub_server import serve, stub_document

    stub = Stub(stub_document())
    serve(lambda method, path, _body: stub.answer(method, path))
