"""The engine, transactions and the base class of models."""

from collections.abc import Generator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import (
    Connection,
    DateTime,
    Dialect,
    Engine,
    Integer,
    MetaData,
    TypeDecorator,
    create_engine,
    event,
    make_url,
)
from sqlalchemy.orm import DeclarativeBase, Session

from app.core.settings import settings

CONNECTIONS = 20  # To a database server, for each process.


class UtcDateTime(TypeDecorator[datetime]):
    """Stores UTC and returns aware datetimes, also on SQLite, which has no time zones."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        if value.tzinfo is None:
            raise ValueError("Cannot store a datetime without a time zone. Use clock.now() or AwareDatetime.")
        return value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    # A later migration can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map = {datetime: UtcDateTime}


def make_engine(url: str, *, foreign_keys: bool = True) -> Engine:
    address = make_url(url)
    if address.get_backend_name() != "sqlite":
        if address.drivername in ("postgres", "postgresql"):
            address = address.set(drivername="postgresql+psycopg")
        made = create_engine(address, pool_size=CONNECTIONS, pool_pre_ping=True, hide_parameters=True)
        # The dialect would cast each integer to 32 bits, so looking up a larger id would fail, not miss.
        made.dialect.colspecs = {**made.dialect.colspecs, Integer: Integer}
        return made
    Path(address.database or "").parent.mkdir(parents=True, exist_ok=True)
    made = create_engine(address, max_overflow=-1, hide_parameters=True)

    @event.listens_for(made, "connect")
    def configure(connection: Any, _record: Any) -> None:
        connection.isolation_level = None  # `begin` below starts transactions, not the driver.
        connection.execute("PRAGMA busy_timeout = 10000")
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute(f"PRAGMA foreign_keys = {int(foreign_keys)}")

    @event.listens_for(made, "begin")
    def begin(connection: Connection) -> None:
        # A reader that turns into a writer fails at once if another has written. So writers lock first.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return made


@cache
def engine() -> Engine:
    return make_engine(settings().database_url)


@contextmanager
def transaction(*, writes: bool = True) -> Generator[Session]:
    """A session that commits when the block ends, and rolls back if it raises."""
    with Session(engine().execution_options(writes=writes), expire_on_commit=False) as session:
        yield session
        session.commit()
