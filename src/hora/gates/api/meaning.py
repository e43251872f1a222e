"""Comparing two API documents by what they mean to a client."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from hora.gates.api.endpoint import Document, Endpoint, follow, signature

Facts = dict[str, str]  # From a place, such as `response 200.rooms[].name`, to what stands there.
_FORMATS = ("date", "date-time")


def alternatives(document: Document, schema: Any) -> Iterator[dict[str, Any]]:
    """The schema as a list of plain schemas, any of which may hold."""
    schema = follow(document, schema)
    if not isinstance(schema, dict):
        yield {}
    elif options := schema.get("anyOf") or schema.get("oneOf"):
        own = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf")}
        for plain in (plain for option in options for plain in alternatives(document, option)):
            yield from alternatives(document, {"allOf": [own, plain]}) if "properties" in own else [plain]
    elif parts := schema.get("allOf"):
        merged: dict[str, Any] = {"properties": {}, "required": []}
        own = {key: value for key, value in schema.items() if key != "allOf"}
        for part in (plain for each in (*parts, own) for plain in alternatives(document, each)):
            properties = merged["properties"] | part.get("properties", {})
            merged |= part | {"properties": properties, "required": merged["required"] + part.get("required", [])}
        yield merged
    else:
        yield schema


def _types(schema: dict[str, Any]) -> Iterator[str]:
    if values := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
        yield from (json.dumps(value, ensure_ascii=False) for value in values)
        return
    declared = schema.get("type") or ("object" if schema.get("properties") else "anything")
    for name in [declared] if isinstance(declared, str) else declared:
        yield schema["format"] if name == "string" and schema.get("format") in _FORMATS else name
    if schema.get("nullable"):
        yield "null"


def schema_facts(document: Document, schema: Any, place: str, above: tuple[int, ...] = ()) -> Facts:
    options = list(alternatives(document, schema))
    facts = {place: " | ".join(sorted({name for option in options for name in _types(option)}))}
    identity, below = id(follow(document, schema)), dict[str, set[str]]()
    for option in options:
        if identity in above or id(option) in above:
            continue  # It holds itself.
        inner, own = (*above, identity, id(option)), dict[str, str]()
        if "items" in option:
            own |= schema_facts(document, option["items"], f"{place}[]", inner)
        if isinstance(option.get("additionalProperties"), dict):
            own |= schema_facts(document, option["additionalProperties"], f"{place}.*", inner)
        for name, child in option.get("properties", {}).items():
            own |= schema_facts(document, child, f"{place}.{name}", inner)
            own[f"{place}.{name}"] += ", required" if name in option.get("required", []) else ", optional"
        for key, fact in own.items():
            below.setdefault(key, set()).add(fact)
    return facts | {key: " or ".join(sorted(each)) for key, each in below.items()}


def facts_of(endpoint: Endpoint) -> Facts:
    document, facts = endpoint.document, dict[str, str]()
    for parameter in endpoint.parameters:
        if parameter["in"] not in ("path", "query"):
            continue  # Cookies and headers carry credentials, which are measured by calling.
        name = parameter["name"]
        if parameter["in"] == "path":
            name = str(endpoint.path.partition(f"{{{name}}}")[0].count("{") + 1)
        place = f"{parameter['in']} parameter {name}"
        facts |= schema_facts(document, parameter.get("schema", {}), place)
        # A URL cannot say null, so an optional parameter means the same with or without it.
        kinds = [kind for kind in facts[place].split(" | ") if kind != "null"]
        facts[place] = " | ".join(kinds) + (", required" if parameter.get("required") else ", optional")
    # A GraphQL client declares its variables by these names.
    facts |= {f"argument {name}": kind for name, kind in endpoint.node.get("x-arguments", {}).items()}
    facts |= {"kind": endpoint.node["x-query"].partition(" ")[0]} if "x-query" in endpoint.node else {}
    holders = {"request": endpoint.body} | {f"response {s}": r for s, r in endpoint.successes.items()}
    for place, holder in holders.items():
        facts |= {place: "no body"} if holder else {}
        for media, content in holder.get("content", {}).items():
            facts |= schema_facts(document, content.get("schema", {}), place)
            facts[place] += "" if media == "application/json" else f" as {media}"
    return facts


def differences(contract: Sequence[Endpoint], actual: Sequence[Endpoint]) -> list[str]:
    wanted, got = {signature(e.name): e for e in contract}, {signature(e.name) for e in actual}
    found = [f"{e.name} is in the contract, but not in the server" for key, e in wanted.items() if key not in got]
    for endpoint in actual:  # Two of them may have one name.
        if (key := signature(endpoint.name)) not in wanted:
            found.append(f"{endpoint.name} is in the server, but not in the contract")
            continue
        should, does = facts_of(wanted[key]), facts_of(endpoint)
        found += [
            f"{wanted[key].name}, {place}: the contract has {should.get(place, 'nothing')}; "
            f"the server has {does.get(place, 'nothing')}"
            for place in sorted(should.keys() | does.keys())
            if should.get(place) != does.get(place)
        ]
    return found
