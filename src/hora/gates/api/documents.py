"""Contracts as whole documents, in either format: OpenAPI 3.1, or GraphQL SDL with notes on its operations."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

from hora.gates.api.endpoint import METHODS, Document, Endpoint, json_content, signature
from hora.gates.api.meaning import Facts, schema_facts
from hora.gates.api.values import complete


def _in_openapi_terms(document: Document) -> Document:
    if "graphql" not in document:
        return document
    from hora.gates.api.graphql import in_openapi_terms  # The parser is slow to import.

    return in_openapi_terms(document)


def endpoints(document: Document) -> list[Endpoint]:
    """Literal paths come before the templates that would also match them."""
    kind = Endpoint
    if "graphql" in document:
        from hora.gates.api.fields import Field

        kind, document = Field, _in_openapi_terms(document)
    paths = sorted(document.get("paths", {}).items(), key=lambda item: item[0].count("{"))
    return [kind(document, method, path) for path, item in paths for method in item if method in METHODS]


def components(document: Document, kind: str) -> dict[str, Any]:
    found: dict[str, Any] = _in_openapi_terms(document).get("components", {}).get(kind, {})
    return found


def type_facts(document: Document, name: str) -> Facts:
    """Nothing if the document has no type of that name."""
    schema = components(document, "schemas").get(name)
    return {} if schema is None else schema_facts(_in_openapi_terms(document), schema, name)


def named(known: Iterable[Endpoint], name: str) -> Endpoint | None:
    return next((endpoint for endpoint in known if signature(name) in endpoint.names), None)


def serving(known: Iterable[Endpoint], method: str, path: str, body: Any = None) -> Endpoint | None:
    return next((endpoint for endpoint in known if endpoint.serves(method, path, body)), None)


def _widest(fragments: Sequence[Document]) -> dict[str, Document]:
    """For each type that a later version of one feature has added fields to, a fragment that has them all."""
    holders: dict[str, list[tuple[Any, Document]]] = {}
    for fragment in fragments:
        for name, schema in components(fragment, "schemas").items():
            holders.setdefault(name, []).append((schema, fragment))
    widest: dict[str, Document] = {}
    for name, held in holders.items():
        if any(schema != held[0][0] for schema, _ in held):
            by_size = {len(type_facts(fragment, name)): fragment for _, fragment in held}
            widest |= {name: by_size[max(by_size)]} if len(by_size) > 1 else {}
    return widest


def _with_whole_examples(joined: Document) -> Document:
    """The stub answers with the examples, so those of the other features need the new fields too."""
    joined, examples = deepcopy(joined), []
    for endpoint in endpoints(joined):
        notes = joined.get("operations", {}).get(endpoint.name, {})
        for content in map(json_content, endpoint.successes.values()):
            examples.append((content.get("schema"), notes.get("result") if notes else content.get("example")))
    complete(_in_openapi_terms(joined), examples)
    return joined


def join(fragments: Iterable[Document]) -> Document:
    fragments = list(fragments)
    joined = _merged(fragments, widest := _widest(fragments))
    return _with_whole_examples(joined) if widest else joined


def _merged(fragments: Sequence[Document], widest: dict[str, Document]) -> Document:
    if speaking := [fragment for fragment in fragments if "graphql" in fragment]:
        from hora.gates.api.graphql import join_schemas

        operations = {name: about for fragment in speaking for name, about in fragment["operations"].items()}
        sdl = join_schemas((each["graphql"] for each in speaking), {n: each["graphql"] for n, each in widest.items()})
        return {"graphql": sdl, "path": speaking[0]["path"], "operations": dict(sorted(operations.items()))}
    paths: dict[str, Any] = {}
    parts: dict[str, Any] = {}
    for fragment in fragments:
        for merged, part in ((paths, "paths"), (parts, "components")):
            for key, value in fragment.get(part, {}).items():
                merged[key] = merged.get(key, {}) | value
    for name, fragment in widest.items():
        parts["schemas"][name] = components(fragment, "schemas")[name]
    document = {"openapi": "3.1.0", "info": {"title": "API", "version": "0"}, "paths": dict(sorted(paths.items()))}
    ordered = {kind: dict(sorted(items.items())) for kind, items in sorted(parts.items())}
    return document | ({"components": ordered} if ordered else {})
