"""One operation of an OpenAPI 3.1 document."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

Document = dict[str, Any]
METHODS = ("get", "put", "post", "delete", "patch", "head", "options", "trace")
_PARAMETER = re.compile(r"\{[^/{}]*\}")


def signature(name: str) -> str:
    """An operation's name without the names of its path parameters, which no client sees."""
    return _PARAMETER.sub("{}", name)


@cache
def _address(path: str) -> re.Pattern[str]:
    return re.compile("[^/]+".join(map(re.escape, _PARAMETER.split(path))))


def follow(document: Document, node: Any) -> Any:
    """What a `$ref` stands for. Raises `LookupError` unless it leads somewhere inside the document."""
    for _ in range(50):
        if not isinstance(node, dict) or "$ref" not in node:
            return node
        reference, target = str(node["$ref"]), document
        for key in reference.removeprefix("#/").split("/"):
            key = key.replace("~1", "/").replace("~0", "~")
            if not reference.startswith("#/") or not isinstance(target, dict) or key not in target:
                raise LookupError(f"{reference} is not in the document")
            target = target[key]
        node = target
    raise LookupError("a $ref leads back to itself")


@dataclass(frozen=True)
class Answer:
    """What an operation answered, in HTTP's terms whatever the API speaks."""

    status: int
    body: Any

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        return self.body if isinstance(self.body, str) else json.dumps(self.body, ensure_ascii=False)


@dataclass(frozen=True)
class Endpoint:
    document: Document
    method: str
    path: str

    @property
    def name(self) -> str:
        return f"{self.method.upper()} {self.path}"

    @property
    def node(self) -> dict[str, Any]:
        node: dict[str, Any] = self.document["paths"][self.path][self.method]
        return node

    @property
    def names(self) -> set[str]:
        """What a spec may call it."""
        return {signature(self.name), str(self.node.get("operationId"))}

    @property
    def protected(self) -> bool:
        return bool(self.node.get("security")) and {} not in self.node["security"]

    @property
    def parameters(self) -> list[dict[str, Any]]:
        listed = [*self.document["paths"][self.path].get("parameters", []), *self.node.get("parameters", [])]
        return [follow(self.document, parameter) for parameter in listed]

    @property
    def responses(self) -> dict[str, dict[str, Any]]:
        return {str(status): follow(self.document, r) for status, r in self.node.get("responses", {}).items()}

    @property
    def successes(self) -> dict[str, dict[str, Any]]:
        return {status: response for status, response in self.responses.items() if status.startswith(("2", "3"))}

    @property
    def codes(self) -> set[str]:
        return {code for response in self.responses.values() for code in response.get("x-codes", [])}

    @property
    def body(self) -> dict[str, Any]:
        body: dict[str, Any] = follow(self.document, self.node.get("requestBody", {}))
        return body

    @property
    def names_a_record(self) -> bool:
        return "{" in self.path

    @property
    def address(self) -> re.Pattern[str]:
        return _address(self.path)

    def serves(self, method: str, path: str, body: Any) -> bool:
        return self.method == method.lower() and bool(self.address.fullmatch(path))

    def request(self, target: str, body: Any) -> tuple[str, str, Any]:
        """The method, target and JSON to send."""
        return self.method, target, body

    def read(self, status: int, body: Any) -> Answer:
        return Answer(status, body)

    def write(self, answer: Answer) -> Answer:
        """As a server would send it."""
        return answer

    def example_target(self, instead: dict[str, Any] | None = None) -> str:
        """The path and query of the example request, with the values in `instead` for those parameters."""
        path, query = self.path, {}
        for parameter in (p for p in self.parameters if "example" in p):
            value = (instead or {}).get(parameter["name"], parameter["example"])
            value = str(value).lower() if isinstance(value, bool) else value
            if parameter["in"] == "path":
                path = path.replace(f"{{{parameter['name']}}}", quote(str(value), safe=""))
            elif parameter["in"] == "query":
                query[parameter["name"]] = value
        return path + (f"?{urlencode(query, doseq=True)}" if query else "")

    def misfit(self, schema: Any, value: Any, components: Any = None) -> str:
        """Why the value does not fit the schema, if it does not."""
        from jsonschema import Draft202012Validator, FormatChecker
        from jsonschema.exceptions import best_match

        rooted = {"allOf": [schema], "components": components or self.document.get("components", {})}
        validator = Draft202012Validator(rooted, format_checker=FormatChecker(["date"]))
        error = best_match(validator.iter_errors(value))
        return f"at {error.json_path}, {error.message[:200]}" if error else ""

    def answer_misfit(self, answer: Answer, *, whole: bool = False) -> str:
        """`whole` is for an answer that no client has chosen the fields of."""
        status, body = answer.status, answer.body
        if status in (500, 501):
            return f"{self.name} answered {status}, which is always a fault"
        response = self.responses.get(str(status))
        if response is None:
            return f"{self.name} answered {status}, which the contract does not declare"
        if not (content := json_content(response)):
            return f"{self.name} answered {status} with a body" if body and not response.get("content") else ""
        if problem := self.misfit(content.get("schema", {}), body):
            return f"{self.name} answered {status} with a body that breaks the contract: {problem}"
        codes = response.get("x-codes")
        if codes and isinstance(body, dict) and body.get("code", codes[0]) not in codes:
            return f"{self.name} answered {status} with the code {body['code']!r}, which is not among {codes}"
        return ""


def json_content(holder: dict[str, Any]) -> dict[str, Any]:
    content: dict[str, Any] = holder.get("content", {}).get("application/json", {})
    return content
