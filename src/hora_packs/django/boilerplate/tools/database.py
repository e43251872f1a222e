"""The database of in-process tests. They commit for real, so deferred constraints and locks act as in production."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import connection, connections


@contextmanager
def seeded(folder: Path) -> Generator[Callable[[], None]]:
    """Migrate and seed an empty database. Yields a function that puts its rows back as they were."""
    if connection.vendor == "sqlite":
        connection.close()
        connection.settings_dict["NAME"] = folder / "app.db"
        connection.settings_dict["OPTIONS"]["init_command"] += "; PRAGMA synchronous = OFF"
    elif connection.introspection.table_names():
        raise RuntimeError(
            "Tests delete rows, and DATABASE_URL has tables. Name an empty database, or unset it."
        )
    keeper = connections.create_connection("default")  # Temporary tables last as long as their connection.
    quote = keeper.ops.quote_name
    try:
        # Django's own command: a break may change a migration alone, and tests must then run to catch it.
        call_command(migrate.Command(), verbosity=0)
        call_command("seed")
        existing = connection.introspection.table_names()
        tables = {
            quote(model._meta.db_table): ", ".join(
                quote(str(field.column)) for field in model._meta.local_concrete_fields if not field.generated
            )
            for model in apps.get_models(include_auto_created=True)
            if model._meta.db_table in existing and not model._meta.proxy
        }
        with keeper.cursor() as cursor:
            for number, (table, columns) in enumerate(tables.items()):
                cursor.execute(f"CREATE TEMPORARY TABLE seeded_{number} AS SELECT {columns} FROM {table}")

        def restore() -> None:
            with keeper.cursor() as cursor:
                cursor.execute("BEGIN")  # Foreign keys are checked at the end, so any order will do.
                for number, (table, columns) in enumerate(tables.items()):
                    cursor.execute(f"DELETE FROM {table}")
                    cursor.execute(f"INSERT INTO {table} ({columns}) SELECT * FROM seeded_{number}")
                cursor.execute("COMMIT")

        yield restore
    finally:
        keeper.close()
        if connection.vendor != "sqlite":  # It was empty, and the next run needs it so.
            with connection.cursor() as cursor:
                for table in connection.introspection.table_names():
                    cursor.execute(f"DROP TABLE {quote(table)} CASCADE")
        connection.close()
