"""Turns a request into one operation, a mutation into one transaction, and an exception into an error."""

import json
import logging
import re
from contextlib import nullcontext
from typing import Any

import strawberry
from django.core.signals import got_request_exception
from django.db import DataError, connection, transaction
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from graphql import (
    FieldNode,
    GraphQLError,
    GraphQLSyntaxError,
    ObjectFieldNode,
    OperationType,
    ValueNode,
    VariableDefinitionNode,
    get_operation_ast,
    parse,
)

from app.core.context import Context
from app.core.errors import Invalid, NotFound, Refusal

log = logging.getLogger(__name__)


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    connection.ensure_connection()
    return JsonResponse({"status": "ok"})


@require_POST
@never_cache
def graphql(request: HttpRequest, schema: strawberry.Schema) -> JsonResponse:
    # This is the defence against CSRF. Another site can post JSON only after a preflight, which is refused.
    if request.content_type != "application/json":
        return _turned_away(415, "Send application/json.")
    if request.headers.get("Sec-Fetch-Site", "same-origin") not in ("same-origin", "none"):
        return _turned_away(403, "Requests from other origins are refused.")
    try:
        query, variables, name = _read(request.body)
        writes = _is_mutation(query, name)
    except (ValueError, RecursionError):
        return _turned_away(400, "Send a JSON object with `query`, and with `variables` as an object.")
    except GraphQLSyntaxError as error:
        return _turned_away(400, _misfit(error)["message"])
    except GraphQLError as error:
        return _turned_away(400, error.message)

    context = Context(request)
    try:
        with transaction.atomic() if writes else nullcontext():
            result = schema.execute_sync(query, variables, context, operation_name=name)
            errors = [_formatted(error) for error in result.errors or ()]
            keep = all(getattr(error.original_error, "keep_writes", False) for error in result.errors or ())
            if writes and not keep:
                transaction.set_rollback(True)
    except Exception:
        log.exception("An operation crashed")
        got_request_exception.send(sender=None, request=request)
        return JsonResponse({"data": None, "errors": [_error(Refusal("internal", "Something went wrong."))]})
    response = JsonResponse({"data": None, "errors": errors} if errors else {"data": result.data})
    if keep:
        context.send_cookies(response)
    return response


def _turned_away(status: int, message: str) -> JsonResponse:
    return JsonResponse({"errors": [{"message": message}]}, status=status)


def _read(body: bytes) -> tuple[str, dict[str, Any] | None, str | None]:
    match json.loads(body):
        case {"query": str(query)} as sent:
            variables, name = sent.get("variables"), sent.get("operationName")
            if isinstance(variables, dict | None) and isinstance(name, str | None):
                return query, variables, name
    raise ValueError


def _is_mutation(query: str, name: str | None) -> bool:
    """One root field for each request, so that aliases cannot multiply the work or the guesses."""
    operation = get_operation_ast(parse(query, max_tokens=2000), name)
    if operation is None or operation.operation is OperationType.SUBSCRIPTION:
        raise GraphQLError("Send one query or mutation.")
    roots = [
        node.name.value if isinstance(node, FieldNode) else None
        for node in operation.selection_set.selections
    ]
    if None in roots or len(roots) - roots.count("__typename") > 1:
        raise GraphQLError("Select one root field for each request.")
    return operation.operation is OperationType.MUTATION


def _misfit(error: GraphQLError) -> dict[str, Any]:
    """What GraphQL itself refuses. Its own words would quote the value, which may be a password."""
    node = error.nodes[0] if error.nodes else None
    if isinstance(node, VariableDefinitionNode):
        # Only the message says which part of the variable is wrong.
        inner = re.match(r"Variable '\$\w+' has invalid value at \S*\.(\w+)[][\d]*:", error.message)
        field = inner[1] if inner else node.variable.name.value
        return {
            "message": f"{field} is not valid.",
            "extensions": {"fields": {field: "Enter a valid value."}},
        }
    if isinstance(node, ValueNode | ObjectFieldNode | None):
        places = "".join(f" at line {at.line}, column {at.column}" for at in (error.locations or [])[:1])
        return {"message": f"The query is not valid{places}."}
    return {"message": error.message}


def _formatted(error: GraphQLError) -> dict[str, Any]:
    """Raises what is neither a refusal nor the fault of the request."""
    if error.path is None and error.nodes:
        return _misfit(error)
    match error.original_error:
        case Refusal() as refusal:
            pass
        case Http404():
            refusal = NotFound()
        case NotImplementedError():
            refusal = Refusal("not_implemented", "This operation is not implemented yet.")
        case DataError() as cause:
            log.warning("The database refused a value that was not validated", exc_info=cause)
            refusal = Invalid({"input": "A value is too long or too large."})
        case None if error.path is None:
            return _misfit(error)
        case cause:
            raise cause or error
    return {**_error(refusal), "path": error.path}


def _error(refusal: Refusal) -> dict[str, Any]:
    return {"message": refusal.message, "extensions": refusal.extensions}
