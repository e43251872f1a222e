"""The API, put together from whatever is in app/features/."""

from fastapi import APIRouter, FastAPI
from sqlalchemy import select
from starlette.routing import BaseRoute

from app.core.discovery import feature_modules, load
from app.core.http import Db, api_router, handle_errors
from app.core.settings import settings

core = api_router()


@core.get("/api/health")
def health(db: Db) -> dict[str, str]:
    db.execute(select(1))
    return {"status": "ok"}


def literal_first(route: BaseRoute) -> list[bool]:
    """One feature's /books/{id} must not hide another's /books/overdue."""
    return ["{" in part for part in getattr(route, "path", "").split("/")]


def create_app() -> FastAPI:
    settings()  # Faulty ones stop the server here, and not at its first request.
    load("models", "jobs")
    routers = [core, *(module.router for module in feature_modules("router"))]
    merged = APIRouter()
    merged.routes.extend(sorted((route for router in routers for route in router.routes), key=literal_first))
    app = FastAPI(title="API", openapi_url=None, redirect_slashes=False)
    app.include_router(merged)
    handle_errors(app)
    return app


app = create_app()
