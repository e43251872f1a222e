"""Walking an answer or an example beside its schema."""

from collections.abc import Iterator, Sequence
from typing import Any

from hora.gates.api.endpoint import Document
from hora.gates.api.meaning import alternatives

Object = dict[str, Any]


def objects(
    document: Document, schema: Any, value: Any, place: str = "$"
) -> Iterator[tuple[str, Object, list[Object]]]:
    """Each object in the value, with its place and the plain schemas that it may have."""
    if not isinstance(value, list | dict):
        return
    options = list(alternatives(document, schema))
    if isinstance(value, list):
        items = {"anyOf": [option["items"] for option in options if "items" in option]}
        for each in value:
            yield from objects(document, items, each, f"{place}[]")
        return
    options = [option for option in options if "object" in option.get("type", "object")]
    yield place, value, options
    for key, child in value.items():
        inner = (option.get("properties", {}).get(key, option.get("additionalProperties")) for option in options)
        yield from objects(document, {"anyOf": [s for s in inner if isinstance(s, dict)]}, child, f"{place}.{key}")


def _allows(schema: Object, key: str) -> bool:
    """A schema that lists its fields lists them all, unless it says that there are more."""
    more = schema.get("additionalProperties", False) is not False or "patternProperties" in schema
    return more or not schema.get("properties") or key in schema["properties"]


def surplus(document: Document, schema: Any, value: Any) -> str:
    """The first field that the schema does not declare. JSON Schema by itself lets a server send any."""
    for place, found, options in objects(document, schema, value):
        for key in (key for key in found if options and not any(_allows(option, key) for option in options)):
            return f"{place}.{key}"[:200]
    return ""


def complete(document: Document, examples: Sequence[tuple[Any, Any]]) -> None:
    """Gives each example, which comes after its schema, the required fields that it lacks and another has."""
    found = [
        (value, shaped[0])
        for example in examples
        for _, value, options in objects(document, *example)
        if len(shaped := [option for option in options if option.get("properties")]) == 1
    ]
    known = {(k, id(field)): value[k] for value, s in found for k, field in s["properties"].items() if k in value}
    for value, schema in found:
        for key, field in schema["properties"].items():
            if key not in value and key in schema.get("required", ()) and (key, id(field)) in known:
                value[key] = known[key, id(field)]
