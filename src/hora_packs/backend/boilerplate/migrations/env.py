"""Alembic's entry point. `tools.migrate` supplies the connection."""

from typing import Literal

from alembic import context

from app.core.db import Base, UtcDateTime


def render_item(kind: str, item: object, _context: object) -> str | Literal[False]:
    # A migration imports nothing from the application, which will change after it.
    return "sa.DateTime(timezone=True)" if kind == "type" and isinstance(item, UtcDateTime) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
    render_item=render_item,
)
context.run_migrations()
