"""A durable job queue in the application's own database."""

import logging
from datetime import datetime
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.core import clock, scheduling
from app.core.db import transaction
from app.core.models import QueuedJob
from app.core.scheduling import job as job

log = logging.getLogger(__name__)


def enqueue(
    db: Session,
    name: str,
    payload: dict[str, Any] | None = None,
    *,
    run_at: datetime | None = None,
    key: str | None = None,
) -> QueuedJob:
    """Queue a job in the caller's transaction. A job with a `key` is queued once only."""
    scheduling.require(name)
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
    for name, key in scheduling.periods_begun(queued, clock.now()):
        with transaction() as db:
            enqueue(db, name, key=key)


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
        if not _change(db, due.id, due.attempts, attempts=attempt, run_at=clock.now() + scheduling.LEASE):
            return True
    try:
        handler = scheduling.handler_for(due.name, attempt)
        with transaction() as db:
            handler(db, **due.payload)
            if not _change(db, due.id, attempt, state="done", error=None):
                db.rollback()  # The lease ran out, and another worker has the job.
    except Exception as error:
        log.exception("Job %s (%s) failed on attempt %s", due.id, due.name, attempt)
        retry = scheduling.after_failure(due.name, attempt, clock.now())
        with transaction() as db:
            _change(db, due.id, attempt, error=repr(error), **retry)
        if reraise:
            raise
    else:
        _forget(due.name)
    return True


def _forget(name: str) -> None:
    old = (QueuedJob.state == "done", QueuedJob.run_at < clock.now() - scheduling.KEPT)
    periodic = QueuedJob.key.startswith(f"{name}:{scheduling.PERIOD}", autoescape=True)
    with transaction() as db:
        db.execute(delete(QueuedJob).where(QueuedJob.name == name, *old, QueuedJob.key.is_(None) | periodic))


def _change(db: Session, job_id: int, attempt: int, **values: Any) -> bool:
    """Update a job unless another worker has claimed or finished it since that attempt."""
    unchanged = (QueuedJob.id == job_id, QueuedJob.attempts == attempt, QueuedJob.state == "pending")
    return db.connection().execute(update(QueuedJob).where(*unchanged).values(**values)).rowcount == 1
