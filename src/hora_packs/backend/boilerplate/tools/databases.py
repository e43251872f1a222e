"""What gives each in-process test a migrated and seeded database that no other test has changed."""

import os
import secrets
import shutil
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, make_url, text

from app.core.db import engine, make_engine
from app.core.settings import settings
from tools.migrate import upgraded
from tools.seed import seed

Reset = Callable[[], None]


def _use(url: str) -> None:
    if engine.cache_info().currsize:
        engine().dispose()
    os.environ["DATABASE_URL"] = url
    settings.cache_clear()
    engine.cache_clear()


def _fill(url: str) -> None:
    _use(url)
    with upgraded(url):
        pass
    seed()


@contextmanager
def in_files(folder: Path) -> Generator[Reset]:
    """Each test gets a copy of a SQLite file."""
    _fill(f"sqlite:///{folder / 'template.db'}")
    engine().dispose()  # Closing folds the write-ahead log into the file.

    def reset() -> None:
        copy = folder / secrets.token_hex(4) / "app.db"
        _use(f"sqlite:///{copy}")
        for used in folder.glob("*/"):
            shutil.rmtree(used)
        copy.parent.mkdir()
        shutil.copy(folder / "template.db", copy)

    yield reset
    engine().dispose()


_TABLES = """
    select quote_ident(table_name), string_agg(quote_ident(column_name), ', ')
    from information_schema.columns join information_schema.tables using (table_schema, table_name)
    where table_schema = current_schema and table_type = 'BASE TABLE' and is_generated = 'NEVER'
    group by table_name"""
_SEQUENCES = """
    select format('setval(%L, %s, %L)', quote_ident(sequencename), coalesce(last_value, start_value),
                  last_value is not null)
    from pg_sequences where schemaname = current_schema"""


def _snapshot(connection: Connection) -> str:
    """Copies each table, and returns the SQL that puts the copies back."""
    tables, inserts = connection.execute(text(_TABLES)).all(), []
    for n, (table, columns) in enumerate(tables):
        connection.exec_driver_sql(f"create temporary table seeded_{n} as select {columns} from {table}")
        inserts.append(f"t{n} as (insert into {table} ({columns}) overriding system value table seeded_{n})")
    sequences = ", ".join(connection.scalars(text(_SEQUENCES)))
    # Foreign keys are checked when a statement ends, so in one statement the order does not matter.
    deletes = ", ".join(f"t{n} as (delete from {table})" for n, (table, _) in enumerate(tables))
    return f"with {deletes} select; with {', '.join(inserts)} select {sequences}"


@contextmanager
def on_server(url: str) -> Generator[Reset]:
    """Tests work in a PostgreSQL schema of their own, so whatever else the database holds is safe."""
    schema = f"tests_{secrets.token_hex(6)}"
    options = {"options": f"-c search_path={schema} -c lock_timeout=20s"}
    url = make_url(url).update_query_dict(options).render_as_string(hide_password=False)
    keeper = make_engine(url)
    with keeper.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql(f"create schema {schema}")
        try:
            _fill(url)
            restore = _snapshot(connection)
            yield lambda: connection.exec_driver_sql(restore).close()
        finally:
            engine().dispose()
            connection.exec_driver_sql(f"drop schema {schema} cascade")
    keeper.dispose()
