"""Checking a drafted fragment against the spec, the other fragments and the rules for contracts."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import SchemaError

from hora.gates.api.documents import components, endpoints, join, named, type_facts
from hora.gates.api.endpoint import Document, Endpoint, follow, json_content, signature
from hora.gates.api.meaning import facts_of
from hora.gates.api.values import surplus
from hora.spec.model import Feature

_SAME = "Make them the same, or choose another name"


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
        elif place.startswith("response") and (
            extra := surplus(endpoint.document, holder["schema"], holder["example"])
        ):
            yield f"has an example for its {place} with {extra}, which its schema lacks"


def widened(fragment: Document, other: Document) -> list[tuple[Endpoint, Endpoint]]:
    """The other's operations that gain fields from the fragment's types, as they were and as they become."""
    if not components(fragment, "schemas").keys() & components(other, "schemas").keys():
        return []
    joined = {endpoint.name: endpoint for endpoint in endpoints(join([fragment, other]))}
    return [(was, joined[was.name]) for was in endpoints(other) if facts_of(was) != facts_of(joined[was.name])]


def _broken_by_additions(fragment: Document, other: Document) -> Iterator[str]:
    for was, now in widened(fragment, other):
        before = facts_of(was)
        for place, fact in facts_of(now).items():
            new = place not in before and place.rpartition(".")[0] in before
            if new and not place.startswith("response") and fact.endswith("required"):
                yield f"{was.name}, which would need {place}, which its callers do not send. Make that optional"
        for problem in _endpoint_problems(now):
            yield f"{was.name}, which then {problem}. Show each new field in an example of your own"


def _clashes(fragment: Document, other: Document, landed: Document, others: Iterable[Document]) -> Iterator[str]:
    """A feature may add fields to a type that it has landed with. The others then have them too, without saying so."""
    if not (own := endpoints(fragment)) or not (known := endpoints(other)):
        return
    taken = {name for each in known for name in each.names}
    found = [f"the operation {name}" for endpoint in own for name in endpoint.names & taken]
    adds = False
    for kind, items in own[0].document.get("components", {}).items():
        for name in sorted(items.keys() & components(other, kind).keys()):
            if kind != "schemas":
                pair = (items[name], components(other, kind)[name])
                ours, theirs = ({**each, "description": ""} if isinstance(each, dict) else each for each in pair)
                found += [f"components.{kind}.{name}, with another meaning. {_SAME}"] if ours != theirs else []
                continue
            ours, theirs = type_facts(fragment, name), type_facts(other, name)
            if ours == theirs or (ours.items() < theirs.items() and ours == type_facts(landed, name)):
                continue
            if ours.items() > theirs.items() and (
                type_facts(landed, name) or any(ours == type_facts(each, name) for each in others)
            ):
                adds = True
                continue
            places = [
                f"{place} is {theirs.get(place, 'nothing')} there, and {ours.get(place, 'nothing')} here"
                for place in theirs | ours
                if ours.get(place) != theirs.get(place)
            ]
            found.append(f"the type {name}, with another meaning: {'; '.join(places[:10])}. {_SAME}")
    yield from found or (_broken_by_additions(fragment, other) if adds else ())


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


def draft_problems(
    feature: Feature, fragment: Document, others: Mapping[str, Document], graphql: bool, landed: Document | None = None
) -> list[str]:
    """`landed` is the feature's own fragment, as it last landed."""
    try:
        if graphql and (problems := list(_graphql_problems(feature, fragment))):
            return problems
        if not graphql and ("graphql" in fragment or not str(fragment.get("openapi")).startswith("3.1")):
            return ["The contract must be an OpenAPI 3.1 document."]
        _references(fragment, fragment)
        return [
            *mismatches(feature, fragment),
            *(f"{e.name} {problem}" for e in endpoints(fragment) for problem in _endpoint_problems(e)),
            *(
                f"#{name} already has {what}"
                for name, other in others.items()
                for what in _clashes(fragment, other, landed or {}, others.values())
            ),
        ]
    except SchemaError as error:
        return [f"A schema is not valid JSON Schema: {error.message}"]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        return [f"The contract is not well-formed: {type(error).__name__}: {error}"]
