"""A GraphQL root field as an endpoint: how it is asked for, and what its answers would be as HTTP statuses."""

import re
from collections.abc import Iterator
from typing import Any

from hora.gates.api.endpoint import Answer, Endpoint, follow, json_content
from hora.gates.api.graphql import Selected, selected

READY = "ready"  # A schema needs one field before any feature has one.
_STATUSES = {"unauthenticated": 401, "forbidden": 403, "not_found": 404, "not_implemented": 501, "internal": 500}
_MALFORMED = "(malformed)"  # GraphQL itself refused the request, so no resolver ran.


def _asked(request: Any) -> Selected:
    match request:
        case {"query": str(query), "operationName": str(operation)} if operation:
            return selected(query, operation)
        case {"query": str(query)}:
            return selected(query, None)
    return {}


def _errors(body: Any) -> list[dict[str, Any]]:
    errors = body.get("errors") or [] if isinstance(body, dict) else []
    return [error if isinstance(error, dict) else {} for error in (errors if isinstance(errors, list) else [errors])]


def _unaliased(value: Any, asked: Selected) -> Any:
    if isinstance(value, list):
        return [_unaliased(each, asked) for each in value]
    if not isinstance(value, dict):
        return value
    fields = ((*asked.get(key, (key, {})), child) for key, child in value.items())
    return {name: _unaliased(child, inner) for name, inner, child in fields if name != "__typename"}


def one_by_one(request: Any, body: Any) -> Iterator[tuple[str, Any]]:
    """Each root field that a request met an answer for, and that answer as if it were asked alone and unaliased.

    A request that cannot be read is one field with no name.
    """
    if isinstance(request, list) and isinstance(body, list):
        for each in zip(request, body, strict=False):
            yield from one_by_one(*each)
        return
    if not (asked := _asked(request)):
        yield "", body
    data, errors = body.get("data") if isinstance(body, dict) else None, _errors(body)
    for key, (name, inner) in asked.items():
        others = [[other] for other in asked if other != key]
        own = [error for error in errors if not isinstance(path := error.get("path"), list) or path[:1] not in others]
        if isinstance(data, dict) and key in data:
            yield name, {"data": {name: _unaliased(data[key], inner)}, "errors": own}
        elif own:
            yield name, {"errors": own}
        elif not errors and not isinstance(data, dict):
            yield name, body


def undeclared(name: str, status: int, body: Any) -> str:
    """What is wrong with the answer for a root field that the contract lacks."""
    if status >= 500:
        return f"A GraphQL request for {name or 'no field'} was answered with {status}"
    data = body.get("data") if isinstance(body, dict) else None
    if not name:
        return "A GraphQL request was answered, but could not be read. Send its `query` in JSON." if data else ""
    if name.startswith("__") or (name == READY and data in (None, {READY: True})):
        return ""
    ran = data or any(error.get("path") for error in _errors(body))
    return f"{name} answered, but is not in the contract" if ran else ""


def _selected(schema: Any) -> Any:
    """A client chooses which fields it gets."""
    if isinstance(schema, list):
        return [_selected(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "additionalProperties" in schema and schema.get("type") == "object":
        return {"type": "object", "properties": {k: _selected(v) for k, v in schema["properties"].items()}}
    return {key: _selected(value) for key, value in schema.items()}


def _refusal(status: int, error: dict[str, Any]) -> Answer:
    more = error["extensions"] if isinstance(error.get("extensions"), dict) else {}
    code = str(more.get("code", "internal" if error.get("path") else _MALFORMED))
    meant = next((number for name, number in _STATUSES.items() if re.search(rf"(^|_){name}$", code)), 400)
    body = more | {"code": code, "message": error.get("message", ""), "resolver": bool(error.get("path"))}
    return Answer(status if status >= 500 else meant, body)


class Field(Endpoint):
    @property
    def name(self) -> str:
        return self.path.removeprefix("/")

    @property
    def address(self) -> re.Pattern[str]:
        return re.compile(re.escape(self.document["x-served-at"]))

    @property
    def names_a_record(self) -> bool:
        return any(re.search(r"^ids?$|(Id|ID|_id)s?$", name) for name in self._inputs(json_content(self.body), ()))

    def _inputs(self, holder: dict[str, Any], above: tuple[int, ...]) -> Iterator[str]:
        schema = follow(self.document, holder.get("schema", {}))
        if id(schema) not in above:
            yield from (properties := schema.get("properties", {}))
            for inner in (*properties.values(), *schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
                yield from self._inputs({"schema": inner}, (*above, id(schema)))

    def serves(self, method: str, path: str, body: Any) -> bool:
        names = (name for name, _ in _asked(body).values() if name != "__typename")
        return path == self.document["x-served-at"] and next(names, "") == self.name

    def request(self, target: str, body: Any) -> tuple[str, str, Any]:
        return "post", self.document["x-served-at"], {"query": self.node["x-query"], "variables": body}

    def read(self, status: int, body: Any) -> Answer:
        if not isinstance(body, dict) or not body.keys() & {"data", "errors"}:
            return Answer(400, {"code": _MALFORMED}) if status in (400, 413) else Answer(max(status, 500), body)
        result = body["data"].get(self.name) if isinstance(body.get("data"), dict) else None
        refusals = (_refusal(status, error) for error in _errors(body))
        worst = max(refusals, key=lambda answer: answer.status >= 500, default=None)
        # An error beside a result has refused only a part of it.
        return worst if worst and (result is None or worst.status >= 500) else Answer(status, result)

    def write(self, answer: Answer) -> Answer:
        if answer.ok:
            return Answer(200, {"data": {self.name: answer.body}})
        said = dict(answer.body) if isinstance(answer.body, dict) else {"code": "internal"}
        error = {"message": said.pop("message", "Refused"), "path": [self.name], "extensions": said}
        return Answer(200 if answer.status < 500 else answer.status, {"data": None, "errors": [error]})

    def answer_misfit(self, answer: Answer, *, whole: bool = False) -> str:
        if answer.ok:
            schema, parts = json_content(self.responses["200"])["schema"], self.document["components"]
            problem = self.misfit(schema, answer.body) if whole else self.misfit(schema, answer.body, _selected(parts))
            return problem and f"{self.name} answered with a result that breaks the contract: {problem}"
        said = answer.body if isinstance(answer.body, dict) else {}
        if answer.status >= 500:
            return f"{self.name} failed: {str(answer.body)[:300]}"
        if said.get("code") in self.codes or not (whole or said.get("resolver")):
            return ""
        return f"{self.name} answered with the code {said.get('code')!r}, which is not among {sorted(self.codes)}"
