"""Write the OpenAPI document of every route, hidden ones included, to $HORA_OUT."""

import json
import os
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute, RouteContext, iter_route_contexts

from app.core.environment import allow_no_database


class Visible(RouteContext):
    include_in_schema = True


def export(app: FastAPI) -> dict[str, Any]:
    routes = []
    seen = set()
    for context in iter_route_contexts(app.routes):
        if not isinstance(context.original_route, APIRoute):
            kind = type(context.original_route).__name__
            raise SystemExit(
                f"Cannot describe the {kind} at {context.path}. Use an operation on an api_router()."
            )
        for method in context.methods or ():
            if (method, context.path_format) in seen:
                raise SystemExit(f"{method} {context.path} is defined twice. Remove one of them.")
            seen.add((method, context.path_format))
        routes.append(Visible(context.route, context._route_context))
    if app.router._low_priority_routes:
        raise SystemExit("Cannot describe the static files that the app serves. They belong in a frontend.")
    document = get_openapi(title=app.title, version=app.version, routes=routes)
    for item in document["paths"].values():
        for operation in item.values():
            for parameter in operation.get("parameters", ()):
                drop_null(parameter["schema"])
    return document


def drop_null(schema: dict[str, Any]) -> None:
    """A parameter typed `X | None` can be left out, but a URL has no way to say null."""
    if choices := [choice for choice in schema.pop("anyOf", ()) if choice != {"type": "null"}]:
        schema.update(choices[0] if len(choices) == 1 else {"anyOf": choices})


if __name__ == "__main__":
    allow_no_database()
    from app.main import app

    Path(os.environ["HORA_OUT"]).write_text(json.dumps(export(app), indent=2), encoding="utf-8")
