"""The clients and the clock behind the test fixtures."""

import json
import sys
import threading
from datetime import UTC, date, datetime, timedelta
from typing import Any

import httpx
from django.core.signals import got_request_exception
from django.utils import timezone
from graphql import (
    GraphQLError,
    GraphQLObjectType,
    GraphQLSchema,
    get_named_type,
    get_operation_ast,
    parse,
)

from tools.stub import Stub


class Answer:
    """`data` is the operation's result. `code` is None on success, and "malformed" if GraphQL itself refused."""

    def __init__(self, operation: str, response: httpx.Response) -> None:
        body = response.json()
        error = (body.get("errors") or [{}])[0]
        extensions = error.get("extensions", {})
        self.response = response
        self.data: Any = (body.get("data") or {}).get(operation)
        self.code = extensions.get("code", "malformed") if error else None
        self.message = error.get("message")
        self.fields = extensions.get("fields", {})

    def __repr__(self) -> str:
        return self.response.text


class Client(httpx.Client):
    def __init__(self, schemas: list[GraphQLSchema], **options: Any) -> None:
        super().__init__(trust_env=False, **options)
        self._schemas = schemas

    def call(self, operation: str, /, **arguments: Any) -> Answer:
        """Call an operation by its GraphQL name, and select all of its result."""
        body = {"query": _document(self._schemas, operation, arguments), "variables": arguments}
        response = self.post(
            "/api/graphql",
            content=json.dumps(body, default=lambda value: value.isoformat()),
            headers={"Content-Type": "application/json"},
        )
        return Answer(operation, response)

    def ok(self, operation: str, /, **arguments: Any) -> Any:
        """The result of a call that must succeed. A refusal fails as an assertion."""
        answer = self.call(operation, **arguments)
        if answer.code is not None:
            raise AssertionError(f"{operation} was refused: {answer}")
        return answer.data


def _document(schemas: list[GraphQLSchema], operation: str, arguments: dict[str, Any]) -> str:
    for schema in schemas:
        for kind, root in (("query", schema.query_type), ("mutation", schema.mutation_type)):
            if root and (field := root.fields.get(operation)):
                if unknown := sorted(set(arguments) - set(field.args)):
                    raise LookupError(f"{operation} takes {list(field.args)}, and not {unknown}.")
                declared = ", ".join(f"${name}: {field.args[name].type}" for name in arguments)
                passed = ", ".join(f"{name}: ${name}" for name in arguments)
                head = (
                    f"{kind}({declared}) {{ {operation}({passed})" if arguments else f"{kind} {{ {operation}"
                )
                return f"{head} {_selection(field.type)} }}"
    raise LookupError(f"The API has no operation named {operation}.")


def _selection(of: Any, above: tuple[Any, ...] = ()) -> str:
    """Every field. A type that holds itself is followed once."""
    named = get_named_type(of)
    if not isinstance(named, GraphQLObjectType):
        return ""
    inside = (*above, named)
    parts = [
        f"{name} {_selection(field.type, inside)}"
        for name, field in named.fields.items()
        if inside.count(get_named_type(field.type)) < 2
    ]
    return f"{{ {' '.join(parts) or '__typename'} }}"


class InProcess(httpx.WSGITransport):
    """Calls the app without a socket, and raises what crashed it. The stub's operations never reach the app."""

    def __init__(self, app: Any, stub: Stub | None = None, *, reraise: bool = True) -> None:
        super().__init__(app)
        self._stub = stub
        self._reraise = reraise

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        if self._stub and _root_field(request) in self._stub.results:
            status, body = self._stub.answer(request.read())
            return httpx.Response(status, content=body, headers={"Content-Type": "application/json"})
        crashes, thread = [], threading.current_thread()

        def note(**_: Any) -> None:
            if threading.current_thread() is thread:
                crashes.append(sys.exception())

        got_request_exception.connect(note)
        try:
            response = super().handle_request(request)
        finally:
            got_request_exception.disconnect(note)
        if crashes and self._reraise:
            raise crashes[0] or RuntimeError("The app crashed.")
        return response


def _root_field(request: httpx.Request) -> str | None:
    """From the request itself, so that a query written by hand reaches the stub too."""
    try:
        operation: Any = get_operation_ast(parse(json.loads(request.read())["query"]))
        return next(
            node.name.value for node in operation.selection_set.selections if node.name.value != "__typename"
        )
    except (ValueError, TypeError, KeyError, AttributeError, StopIteration, GraphQLError):
        return None


class Clock:
    """Stops `django.utils.timezone.now()`, and so `localdate()`, `auto_now` and the job queue."""

    def __init__(self, monkeypatch: Any) -> None:
        self._moment = timezone.now()
        clock = self

        class Stopped(datetime):
            @classmethod
            def now(cls, tz: Any = None) -> Any:
                return clock._moment.astimezone(tz)

        monkeypatch.setattr(timezone, "datetime", Stopped)

    def now(self) -> datetime:
        return self._moment

    def today(self) -> date:
        return timezone.localdate()

    def freeze(self, moment: datetime) -> None:
        if moment.tzinfo is None:
            raise ValueError("The clock needs a datetime with a time zone.")
        self._moment = moment.astimezone(UTC)

    def advance(self, **duration: float) -> None:
        """Takes the arguments of `timedelta`."""
        self._moment += timedelta(**duration)


def send_sign_in(client: Client, operation: str, arguments: dict[str, Any]) -> Any:
    answer = client.call(operation, **arguments)
    if answer.code is not None:
        raise RuntimeError(f"A seeded user could not sign in: {answer}")
    return answer.data
