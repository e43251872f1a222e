"""Contracts as whole documents, in either format: OpenAPI 3.1, or GraphQL SDL with notes on its operations."""

from collections.abc import Iterable
from typing import Any

from hora.gates.api.endpoint import METHODS, Document, Endpoint, signature


def endpoints(document: Document) -> list[Endpoint]:
    """Literal paths come before the templates that would also match them."""
    kind = Endpoint
    if "graphql" in document:
        from hora.gates.api import fields, graphql  # The parser is slow to import.

        kind, document = fields.Field, graphql.in_openapi_terms(document)
    paths = sorted(document.get("paths", {}).items(), key=lambda item: item[0].count("{"))
    return [kind(document, method, path) for path, item in paths for method in item if method in METHODS]


def named(known: Iterable[Endpoint], name: str) -> Endpoint | None:
    return next((endpoint for endpoint in known if signature(name) in endpoint.names), None)


def serving(known: Iterable[Endpoint], method: str, path: str, body: Any = None) -> Endpoint | None:
    return next((endpoint for endpoint in known if endpoint.serves(method, path, body)), None)


def join(fragments: Iterable[Document]) -> Document:
    fragments = list(fragments)
    if speaking := [fragment for fragment in fragments if "graphql" in fragment]:
        from hora.gates.api.graphql import join_schemas

        operations = {name: about for fragment in speaking for name, about in fragment["operations"].items()}
        sdl = join_schemas(fragment["graphql"] for fragment in speaking)
        return {"graphql": sdl, "path": speaking[0]["path"], "operations": dict(sorted(operations.items()))}
    paths: dict[str, Any] = {}
    components: dict[str, Any] = {}
    for fragment in fragments:
        for merged, part in ((paths, "paths"), (components, "components")):
            for key, value in fragment.get(part, {}).items():
                merged[key] = merged.get(key, {}) | value
    document = {"openapi": "3.1.0", "info": {"title": "API", "version": "0"}, "paths": dict(sorted(paths.items()))}
    ordered = {kind: dict(sorted(items.items())) for kind, items in sorted(components.items())}
    return document | ({"components": ordered} if ordered else {})
