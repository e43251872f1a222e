"""What routers are made of, and how errors become responses."""

import logging
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from http import HTTPStatus
from typing import Annotated, Any

import anyio
from anyio.lowlevel import RunVar
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from sqlalchemy.exc import DataError
from sqlalchemy.orm import Session
from starlette.exceptions import HTTPException

from app.core.db import CONNECTIONS, engine, transaction
from app.core.errors import ApiError, Invalid, NotImplementedYet

log = logging.getLogger(__name__)

_turns: RunVar[anyio.Semaphore] = RunVar("turns")
# PostgreSQL's codes for text that is too long, a number or time out of range, and a NUL. The driver's has none.
_UNSTORABLE = ("22001", "22003", "22008", "22021", "22P05", None)


async def _turn(request: Request) -> AsyncIterator[bool]:
    """Yield whether the request writes, once it may.

    SQLite has one writer at a time, and a server a few connections. Waiting for those would use up
    the threads that their holders need to finish, so requests queue here.
    """
    writes = request.method not in ("GET", "HEAD", "OPTIONS")
    sqlite = engine().dialect.name == "sqlite"
    if sqlite and not writes:
        yield writes
        return
    if _turns.get(None) is None:
        _turns.set(anyio.Semaphore(1 if sqlite else CONNECTIONS))
    async with _turns.get():
        yield writes


def _session(writes: Annotated[bool, Depends(_turn, scope="function")]) -> Iterator[Session]:
    with transaction(writes=writes) as session:
        yield session


# The request's one transaction. The function scope commits it before the response is sent.
Db = Annotated[Session, Depends(_session, scope="function")]


class _LenientRequest(Request):
    async def json(self) -> Any:
        try:
            return await super().json()
        except ValueError:
            return await self.body()


class _Route(APIRoute):
    """Leaves malformed JSON to validation, which follows the dependencies, so that 401 and 403 come first."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handler(request: Request) -> Response:
            return await handle(_LenientRequest(request.scope, request.receive))

        return handler


def api_router() -> APIRouter:
    return APIRouter(route_class=_Route)


def error_response(error: ApiError) -> JSONResponse:
    """Return this from a route, instead of raising, to refuse and still commit."""
    body: dict[str, Any] = {"code": error.code, "message": error.message}
    if error.fields is not None:
        body["fields"] = error.fields
    return JSONResponse(body, error.status)


async def _handle(_request: Request, error: Exception) -> Response:
    match error:
        case ApiError():
            return error_response(error)
        case RequestValidationError():
            fields = {".".join(map(str, each["loc"][1:])) or "body": each["msg"] for each in error.errors()}
            return error_response(Invalid(fields))
        case HTTPException():
            status = HTTPStatus(error.status_code)
            code = {401: "unauthenticated", 422: "invalid"}.get(status.value, status.name.lower())
            response = error_response(ApiError(status.value, code, str(error.detail)))
            response.headers.update(error.headers or {})
            return response
        case NotImplementedError():
            return error_response(NotImplementedYet())
    # The server logs the traceback. None of it goes to the caller.
    return error_response(ApiError(500, "internal", "Something went wrong."))


async def _unstorable(request: Request, error: Exception) -> Response:
    """A last resort for input that its schema let through, so it cannot name the field."""
    if (state := getattr(getattr(error, "orig", None), "sqlstate", None)) not in _UNSTORABLE:
        raise error
    log.warning("The database refused a value of %s %r (%s)", request.method, request.url.path, state)
    return error_response(Invalid({"request": "A value is too long, too large or holds a NUL character."}))


def handle_errors(app: FastAPI) -> None:
    app.add_exception_handler(DataError, _unstorable)
    for kind in (ApiError, RequestValidationError, HTTPException, NotImplementedError, Exception):
        app.add_exception_handler(kind, _handle)
