"""Reading a GraphQL contract. It is put in OpenAPI's terms, so that one set of rules compares and checks both.

Each root field becomes an operation, with its arguments as the request and its result as the response.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import graphql as gql

Schema = dict[str, Any]
Selected = dict[str, tuple[str, "Selected"]]  # For each key of an answer: its field, and what is selected inside.
ROOTS = {"Query": "get", "Mutation": "post", "Subscription": "trace"}
_SCALARS: dict[str, Schema] = {
    "Int": {"type": "integer"},
    "Float": {"type": "number"},
    "String": {"type": "string"},
    "Boolean": {"type": "boolean"},
    "ID": {"type": "string"},
    "Date": {"type": "string", "format": "date"},
    "DateTime": {"type": "string", "format": "date-time"},
}


@lru_cache(2000)  # A draft is compared with every feature's fragment.
def _types(sdl: str) -> dict[str, Any]:
    """Raises `ValueError` unless the text is a schema."""
    try:
        schema = gql.build_schema(sdl)
    except (gql.GraphQLError, TypeError) as error:
        raise ValueError(str(error)) from None
    types = {name: kind for name, kind in schema.type_map.items() if not name.startswith("__")}
    roots = dict(zip(ROOTS, (schema.query_type, schema.mutation_type, schema.subscription_type), strict=True))
    return {name: kind for name, kind in types.items() if kind not in roots.values()} | {
        name: root for name, root in roots.items() if root
    }


def _schema(kind: Any) -> Schema:
    inner = gql.get_nullable_type(kind)
    if isinstance(inner, gql.GraphQLList):
        plain: Schema = {"type": "array", "items": _schema(inner.of_type)}
    else:
        plain = _SCALARS.get(inner.name) or {"$ref": f"#/components/schemas/{inner.name}"}
    return plain if gql.is_non_null_type(kind) else {"anyOf": [plain, {"type": "null"}]}


def _required(field: Any) -> bool:
    """An input need not be sent if it is nullable or has a default. A result always has all its fields."""
    if isinstance(field, gql.GraphQLField):
        return True
    return gql.is_non_null_type(field.type) and not field.ast_node.default_value


def _object(fields: dict[str, Any]) -> Schema:
    return {
        "type": "object",
        "properties": {name: _schema(field.type) for name, field in fields.items()},
        "required": [name for name, field in fields.items() if _required(field)],
        "additionalProperties": False,
    }


def _component(kind: Any) -> Schema:
    if isinstance(kind, gql.GraphQLEnumType):
        return {"enum": list(kind.values)}
    return _object(kind.fields) if hasattr(kind, "fields") else {}


def _selection(kind: Any, above: tuple[str, ...] = ()) -> str:
    """Every field, as deep as no type comes round again."""
    named = gql.get_named_type(kind)
    if gql.is_leaf_type(named):
        return ""
    inside = (*above, named.name)
    fields = {n: f for n, f in getattr(named, "fields", {}).items() if gql.get_named_type(f.type).name not in inside}
    return " { " + (" ".join(name + _selection(f.type, inside) for name, f in fields.items()) or "__typename") + " }"


def _operation(root: str, name: str, field: Any, about: dict[str, Any]) -> dict[str, Any]:
    def content(schema: Schema, example: str) -> Schema:
        return {"content": {"application/json": {"schema": schema} | _only(about, example, "example")}}

    kinds = {key: a.type if _required(a) else gql.get_nullable_type(a.type) for key, a in field.args.items()}
    variables = ", ".join(f"${key}: {kind}" for key, kind in kinds.items())
    passed = ", ".join(f"{key}: ${key}" for key in field.args)
    call = f"({variables}) {{ {name}({passed})" if field.args else f" {{ {name}"
    codes = about.get("codes", [])
    return {
        "operationId": name,
        "security": [] if about.get("public") is True else [{"session": []}],
        "responses": {"200": content(_schema(field.type), "result")}
        | ({"401" if "unauthenticated" in codes else "400": {"x-codes": codes}} if codes else {}),
        "x-query": f"{root.lower()} {name}{call}{_selection(field.type)} }}",
        "x-arguments": {key: str(argument.type) for key, argument in field.args.items()},
    } | ({"requestBody": content(_object(field.args), "arguments")} if field.args else {})


def _only(values: dict[str, Any], key: str, name: str) -> dict[str, Any]:
    return {name: values[key]} if key in values else {}


def in_openapi_terms(contract: dict[str, Any]) -> dict[str, Any]:
    """Equal contracts share one document, so nothing may change it."""
    return _translated(contract["graphql"], json.dumps(contract.get("operations", {})), contract.get("path", ""))


@lru_cache(2000)
def _translated(sdl: str, notes: str, served_at: str) -> dict[str, Any]:
    types, operations = _types(sdl), json.loads(notes)
    paths: dict[str, Any] = {}
    for root, method in ROOTS.items():
        for name, field in types[root].fields.items() if root in types else ():
            paths.setdefault(f"/{name}", {})[method] = _operation(root, name, field, operations.get(name, {}))
    schemas = {name: _component(kind) for name, kind in types.items() if name not in ROOTS and name not in _SCALARS}
    return {"paths": paths, "components": {"schemas": schemas}, "x-served-at": served_at}


def unsupported(sdl: str) -> Iterator[str]:
    """What the engine could not check, so that neither a contract nor a server may have it."""
    for name, kind in _types(sdl).items():
        if name == "Subscription" or gql.is_abstract_type(kind):
            yield f"{name} is a subscription, union or interface, and those are not supported"
        elif gql.is_scalar_type(kind) and name not in _SCALARS:
            yield f"The scalar {name} is not one of {', '.join(_SCALARS)}"
        elif name in ROOTS and kind.name != name:
            yield f"The root type {kind.name} must be called {name}"
        elif gql.is_object_type(kind) and name not in ROOTS:
            yield from (
                f"{name}.{key} takes arguments, as only root fields may" for key, f in kind.fields.items() if f.args
            )
        elif gql.is_input_object_type(kind) and not kind.fields:
            yield f"The input {name} is empty. Give its operation no argument instead"


@lru_cache(2000)
def _definitions(sdl: str) -> dict[tuple[str, str], str]:
    """Each root field under its root, and each other type under nothing."""
    found: dict[tuple[str, str], str] = {}
    for name, kind in _types(sdl).items():
        if name in ROOTS:
            found |= {(name, key): gql.print_ast(field.ast_node) for key, field in kind.fields.items()}
        elif kind.ast_node:
            found["", name] = gql.print_type(kind)
    return found


def join_schemas(sdls: Iterable[str], preferred: Mapping[str, str]) -> str:
    """`preferred` gives, for some types, the schema to take them from."""
    texts = {key: text for sdl in sdls for key, text in _definitions(sdl).items()}
    found = sorted((texts | {("", name): _definitions(sdl)["", name] for name, sdl in preferred.items()}).items())
    roots = {root: "".join(f"  {text}\n" for (under, _), text in found if under == root) for root in ROOTS}
    blocks = [f"type {root} {{\n{fields}}}" for root, fields in roots.items() if fields]
    return "\n\n".join([*blocks, *(text for (under, _), text in found if not under)]) + "\n"


@lru_cache(500)
def selected(query: str, operation: str | None) -> Selected:
    """What a request asks for. Nothing if no server could run it."""
    try:
        document: Any = gql.parse(query, no_location=True, max_tokens=20_000)
    except (gql.GraphQLError, RecursionError):
        return {}
    fragments = {d.name.value: d for d in document.definitions if isinstance(d, gql.FragmentDefinitionNode)}

    def gather(node: Any, found: Selected, spread: tuple[str, ...]) -> Selected:
        for each in node.selection_set.selections if node and node.selection_set else ():
            if isinstance(each, gql.FieldNode):
                gather(each, found.setdefault((each.alias or each.name).value, (each.name.value, {}))[1], spread)
            elif isinstance(each, gql.InlineFragmentNode):
                gather(each, found, spread)
            elif each.name.value not in spread:
                gather(fragments.get(each.name.value), found, (*spread, each.name.value))
        return found

    return gather(gql.get_operation_ast(document, operation), {}, ())
