"""A durable job queue in the application's own database."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeVar

from sqlalchemy import select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.core import clock
from app.core.db import transaction
from app.core.models import QueuedJob

log = logging.getLogger(__name__)

# A claimed job falls due again after this long, in case its worker died.
LEASE = timedelta(minutes=5)

Handler = TypeVar("Handler", bound=Callable[..., None])


@dataclass(frozen=True)
class Definition:
    handler: Callable[..., None]
    attempts: int
    every: timedelta | None


definitions: dict[str, Definition] = {}


def job(name: str, *, attempts: int = 5, every: timedelta | None = None) -> Callable[[Handler], Handler]:
    """Register `handler(db, **payload)`. With `every`, the worker queues it once in each such period."""

    def register(handler: Handler) -> Handler:
        if name in definitions:
            raise ValueError(f"Two jobs are named {name}. Prefix each with its feature.")
        definitions[name] = Definition(handler, attempts, every)
        return handler

    return register


def enqueue(
    db: Session,
    name: str,
    payload: dict[str, Any] | None = None,
    *,
    run_at: datetime | None = None,
    key: str | None = None,
) -> QueuedJob:
    """Queue a job in the caller's transaction. A job with a `key` is queued once only."""
    if name not in definitions:
        raise LookupError(f"No job is named {name}. Declare it with @job in the feature's jobs.py.")
    queued = QueuedJob(
        name=name, payload=payload or {}, run_at=run_at or clock.now(), key=key and f"{name}:{key}"
    )
    db.flush()  # The caller's own integrity errors must not be taken for a repeated key.
    try:
        with db.begin_nested():
            db.add(queued)
    except IntegrityError:
        if not key:
            raise
        return db.scalars(select(QueuedJob).where(QueuedJob.key == f"{name}:{key}")).one()
    return queued


def schedule(queued: dict[str, int]) -> None:
    """Queue the periodic jobs whose period has begun. `queued` remembers the last period of each."""
    for name, definition in definitions.items():
        if definition.every:
            period = int(clock.now().timestamp() // definition.every.total_seconds())
            if queued.get(name) != period:
                with transaction() as db:
                    enqueue(db, name, key=f"period:{period}")
                queued[name] = period


def run_next(*, reraise: bool = False) -> bool:
    """Run the job that has been due longest. Return False if none is due."""
    with transaction(writes=False) as db:
        due = db.scalar(
            select(QueuedJob)
            .where(QueuedJob.state == "pending", QueuedJob.run_at <= clock.now())
            .order_by(QueuedJob.run_at, QueuedJob.id)
            .limit(1)
        )
    if due is None:
        return False
    attempt = due.attempts + 1
    with transaction() as db:
        if not _change(db, due.id, due.attempts, attempts=attempt, run_at=clock.now() + LEASE):
            return True
    definition = definitions.get(due.name)
    # A newer server may queue a job that this worker does not know yet, so that is retried too.
    allowed = definition.attempts if definition else 5
    try:
        if definition is None:
            raise LookupError(f"No job is named {due.name}.")
        if attempt > allowed:
            raise TimeoutError("The last attempt never finished.")
        with transaction() as db:
            definition.handler(db, **due.payload)
            if not _change(db, due.id, attempt, state="done", error=None):
                db.rollback()  # The lease ran out, and another worker has the job.
    except Exception as error:
        log.exception("Job %s (%s) failed on attempt %s", due.id, due.name, attempt)
        state = "failed" if attempt >= allowed else "pending"
        retry_at = clock.now() + timedelta(seconds=min(4 ** (attempt - 1), 3600))
        with transaction() as db:
            _change(db, due.id, attempt, state=state, run_at=retry_at, error=repr(error))
        if reraise:
            raise
    return True


def _change(db: Session, job_id: int, attempt: int, **values: Any) -> bool:
    """Update a job unless another worker has claimed or finished it since that attempt."""
    unchanged = (QueuedJob.id == job_id, QueuedJob.attempts == attempt, QueuedJob.state == "pending")
    return db.connection().execute(update(QueuedJob).where(*unchanged).values(**values)).rowcount == 1
