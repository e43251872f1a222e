"""A GraphQL root field as an endpoint: how it is asked for, and what its answers would be as HTTP statuses."""

import re
from collections.abc import Iterator
from typing import Any

from hora.gates.api.endpoint import Answer, Endpoint, follow, json_content
from hora.gates.api.graphql import root_fields

READY = "ready"  # A schema needs one field before any feature has one.
_STATUSES = {"unauthenticated": 401, "forbidden": 403, "not_found": 404, "not_implemented": 501, "internal": 500}
_MALFORMED = "(malformed)"  # GraphQL itself refused the request, so no resolver ran.


def asked_for(body: Any) -> list[str]:
    query = body.get("query") if isinstance(body, dict) else None
    return [name for name in root_fields(query) if name != READY] if isinstance(query, str) else []


def undeclared(request: Any, status: int, body: Any) -> str:
    """What is wrong with the answer to a request for no operation of the contract."""
    if status >= 500:
        return f"A GraphQL request was answered with {status}: {str(request)[:200]}"
    answered = isinstance(body, dict) and body.get("data") and asked_for(request)
    return f"{answered[0]} answered, but is not in the contract" if answered else ""


def _selected(schema: Any) -> Any:
    """A client chooses which fields it gets, and under which names."""
    if isinstance(schema, list):
        return [_selected(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "additionalProperties" in schema and schema.get("type") == "object":
        return {"type": "object", "properties": {k: _selected(v) for k, v in schema["properties"].items()}}
    return {key: _selected(value) for key, value in schema.items()}


def _refusal(status: int, error: Any) -> Answer:
    error = error if isinstance(error, dict) else {}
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
        return path == self.document["x-served-at"] and asked_for(body)[:1] == [self.name]

    def request(self, target: str, body: Any) -> tuple[str, str, Any]:
        return "post", self.document["x-served-at"], {"query": self.node["x-query"], "variables": body}

    def read(self, status: int, body: Any) -> Answer:
        if not isinstance(body, dict) or not body.keys() & {"data", "errors"}:
            return Answer(400, {"code": _MALFORMED}) if status in (400, 413) else Answer(max(status, 500), body)
        if errors := body.get("errors"):
            refusals = (_refusal(status, error) for error in (errors if isinstance(errors, list) else [errors]))
            return max(refusals, key=lambda answer: answer.status >= 500)
        data = body["data"] if isinstance(body.get("data"), dict) else {}
        results = (value for key, value in data.items() if key not in ("__typename", READY))
        return Answer(status, data.get(self.name, next(results, None)))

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
