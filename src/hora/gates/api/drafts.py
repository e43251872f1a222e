"""Checking a drafted fragment against the spec, the other fragments and the rules for contracts."""

from collections.abc import Iterator, Mapping
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import SchemaError

from hora.gates.api.documents import endpoints, named
from hora.gates.api.endpoint import Document, Endpoint, follow, json_content, signature
from hora.gates.api.meaning import schema_facts
from hora.spec.model import Feature


def _references(document: Document, node: Any) -> None:
    if isinstance(node, dict):
        follow(document, node)
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        _references(document, child)


def _endpoint_problems(endpoint: Endpoint) -> Iterator[str]:
    if not endpoint.node.get("operationId"):
        yield "has no operationId"
    if not isinstance(endpoint.node.get("security"), list):
        yield "has no `security`: give [] if it is public"
    if endpoint.protected and "401" not in endpoint.responses:
        yield "is protected, but declares no 401"
    if not endpoint.successes:
        yield "has no success response"
    for status, response in endpoint.responses.items():
        if status.startswith("4") and not (isinstance(response.get("x-codes"), list) and response["x-codes"]):
            yield f"has no x-codes list on its {status}"
    holders = {f"parameter {p['name']}": p for p in endpoint.parameters if p.get("required") or "example" in p}
    holders |= {f"response {status}": json_content(r) for status, r in endpoint.successes.items()}
    for place, holder in (holders | {"request body": json_content(endpoint.body)}).items():
        if not holder:
            continue
        Draft202012Validator.check_schema(holder["schema"])
        if "example" not in holder:
            yield f"needs an `example` beside the schema of its {place}"
        elif problem := endpoint.misfit(holder["schema"], holder["example"]):
            yield f"has an example for its {place} that does not fit: {problem}"


def _clashes(fragment: Document, other: Document) -> Iterator[str]:
    if not (own := endpoints(fragment)) or not (known := endpoints(other)):
        return
    fragment, other, theirs = own[0].document, known[0].document, {name for each in known for name in each.names}
    yield from (f"the operation {name}" for endpoint in own for name in endpoint.names & theirs)
    for kind, items in fragment.get("components", {}).items():
        for name in items.keys() & other.get("components", {}).get(kind, {}).keys():
            ours, their = items[name], other["components"][kind][name]
            if kind == "schemas":
                ours, their = schema_facts(fragment, ours, ""), schema_facts(other, their, "")
            elif isinstance(ours, dict):
                ours, their = ({**each, "description": ""} for each in (ours, their))
            if ours != their:
                yield f"components.{kind}.{name}, with another meaning. Make them the same, or choose another name"


def _graphql_problems(feature: Feature, fragment: Document) -> Iterator[str]:
    from hora.gates.api.graphql import unsupported

    if not isinstance(fragment.get("graphql"), str) or not isinstance(fragment.get("operations"), dict):
        yield "The contract must hold `graphql`, the SDL as text, and `operations`."
        return
    yield from unsupported(fragment["graphql"])
    kinds = {operation.name: operation.kind for operation in feature.operations}
    for field in (drafted := endpoints(fragment)):
        about = fragment["operations"].get(field.name, {})
        codes = about.get("codes")
        if not isinstance(about.get("public"), bool) or not isinstance(codes, list) or "result" not in about:
            yield f"{field.name} needs `public`, `codes` and `result` under `operations`"
        elif field.protected and "unauthenticated" not in codes:
            yield f"{field.name} is protected, but `unauthenticated` is not among its codes"
        if field.body and "arguments" not in about:
            yield f"{field.name} needs example `arguments` under `operations`"
        if not field.node["x-query"].startswith(kind := kinds.get(field.name, "")):
            yield f"{field.name} is a {kind} in the spec"
    yield from (
        f"{name} is under `operations`, but not in the SDL"
        for name in fragment["operations"]
        if not named(drafted, name)
    )


def mismatches(feature: Feature, fragment: Document) -> list[str]:
    """The operations that only one of the spec and the contract has."""
    drafted, declared = endpoints(fragment), {signature(operation.name) for operation in feature.operations}
    return [
        *(f"{o.name} is in the spec, but not the contract" for o in feature.operations if not named(drafted, o.name)),
        *(f"{e.name} is in the contract, but not the spec" for e in drafted if not e.names & declared),
    ]


def draft_problems(feature: Feature, fragment: Document, others: Mapping[str, Document], graphql: bool) -> list[str]:
    try:
        if graphql and (problems := list(_graphql_problems(feature, fragment))):
            return problems
        if not graphql and ("graphql" in fragment or not str(fragment.get("openapi")).startswith("3.1")):
            return ["The contract must be an OpenAPI 3.1 document."]
        _references(fragment, fragment)
        return [
            *mismatches(feature, fragment),
            *(f"{e.name} {problem}" for e in endpoints(fragment) for problem in _endpoint_problems(e)),
            *(f"#{name} already has {what}" for name, other in others.items() for what in _clashes(fragment, other)),
        ]
    except SchemaError as error:
        return [f"A schema is not valid JSON Schema: {error.message}"]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        return [f"The contract is not well-formed: {type(error).__name__}: {error}"]
