"""Bring the database up to date, and fail if it then differs from the models.

With `--new NAME`, write migrations/versions/NAME.py from that difference instead.
"""

import argparse
import subprocess
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from app.core.db import Base, make_engine
from app.core.discovery import load
from app.core.environment import ROOT, allow_no_database
from app.core.settings import settings


@contextmanager
def upgraded(url: str) -> Generator[tuple[Config, Connection]]:
    """Apply all migrations in one transaction, which commits when the block ends."""
    load("models")
    # SQLite alters a table by copying and dropping it. With foreign keys on, the drop would cascade.
    engine = make_engine(url, foreign_keys=False)
    try:
        with engine.execution_options(writes=True).begin() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(ROOT / "migrations").replace("%", "%%"))
            config.set_main_option("file_template", "%%(rev)s")
            command.upgrade(config, "heads")
            yield config, connection
    finally:
        engine.dispose()


def problems(connection: Connection) -> Iterator[str]:
    for entry in compare_metadata(MigrationContext.configure(connection), Base.metadata):
        for action, *details in entry if isinstance(entry, list) else [entry]:
            shown = [getattr(part, "name", None) or str(part) for part in details if is_telling(part)]
            columns = [str(column) for column in getattr(details[-1], "columns", ())]
            yield " ".join([f"no migration does: {action}", *shown, *columns])
    if connection.dialect.name == "sqlite":
        for table, row, parent, _ in connection.exec_driver_sql("PRAGMA foreign_key_check"):
            yield f"row {row} of {table} refers to a missing row of {parent}"


def is_telling(part: object) -> bool:
    return part is not None and not isinstance(part, dict)


def migrate(url: str) -> None:
    with upgraded(url) as (_, connection):
        if found := list(problems(connection)):
            raise SystemExit(
                "The models and the migrations disagree:\n  "
                + "\n  ".join(found)
                + "\nCorrect the feature's migration, or write one: .venv/bin/python -m tools.migrate --new NAME"
            )


def write_migration(name: str) -> None:
    path = ROOT / "migrations" / "versions" / f"{name}.py"
    if path.exists():
        raise SystemExit(f"{path} exists. Delete it if it has not landed; otherwise choose another name.")
    with TemporaryDirectory() as folder, upgraded(f"sqlite:///{folder}/new.db") as (config, _):
        heads: Any = tuple(sorted(ScriptDirectory.from_config(config).get_heads()))
        command.revision(config, f"Schema changes for {name}.", autogenerate=True, head=heads, rev_id=name)
    subprocess.run([Path(sys.executable).with_name("ruff"), "format", "-q", "--no-cache", path], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--new", metavar="NAME")
    if name := parser.parse_args().new:
        allow_no_database()
        write_migration(name)
    else:
        migrate(settings().database_url)
