"""A durable job queue in the application's own database."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.db import transaction
from django.utils import timezone

from app.core.logs import describe
from app.core.models import QueuedJob

log = logging.getLogger(__name__)

ATTEMPTS = 5
LEASE = timedelta(minutes=5)  # A claimed job falls due again after this long, in case its worker died.

Handler = TypeVar("Handler", bound=Callable[..., None])


@dataclass(frozen=True)
class Definition:
    handler: Callable[..., None]
    attempts: int
    every: timedelta | None


definitions: dict[str, Definition] = {}


def job(
    name: str, *, attempts: int = ATTEMPTS, every: timedelta | None = None
) -> Callable[[Handler], Handler]:
    """Register `handler(**payload)`. With `every`, the worker queues it once in each such period."""

    def register(handler: Handler) -> Handler:
        if name in definitions:
            raise ValueError(f"Two jobs are named {name}. Prefix each with its feature.")
        definitions[name] = Definition(handler, attempts, every)
        return handler

    return register


def enqueue(
    name: str,
    payload: dict[str, Any] | None = None,
    *,
    run_at: datetime | None = None,
    key: str | None = None,
) -> QueuedJob:
    """Queue a job in the caller's transaction. A job with a `key` is queued once only."""
    if name not in definitions:
        raise LookupError(f"No job is named {name}. Declare it with @job in the feature's jobs.py.")
    values = {"name": name, "payload": payload or {}, "run_at": run_at or timezone.now()}
    if key is None:
        return QueuedJob.objects.create(**values)
    return QueuedJob.objects.get_or_create(key=f"{name}:{key}", defaults=values)[0]


def schedule(queued: dict[str, int]) -> None:
    """Queue the periodic jobs whose period has begun. `queued` remembers the last period of each."""
    for name, definition in definitions.items():
        if definition.every:
            period = int(timezone.now().timestamp() // definition.every.total_seconds())
            if queued.get(name) != period:
                enqueue(name, key=f"period:{period}")
                queued[name] = period


def run_next(*, reraise: bool = False) -> bool:
    """Run the job that has been due longest. Return False if none is due."""
    due = (
        QueuedJob.objects.filter(state="pending", run_at__lte=timezone.now()).order_by("run_at", "pk").first()
    )
    if due is None:
        return False
    attempt = due.attempts + 1
    if not _change(due.pk, due.attempts, attempts=attempt, run_at=timezone.now() + LEASE):
        return True
    definition = definitions.get(due.name)
    # A newer server may queue a job that this worker does not know yet, so that is retried too.
    allowed = definition.attempts if definition else ATTEMPTS
    try:
        if definition is None:
            raise LookupError(f"No job is named {due.name}.")
        if attempt > allowed:
            raise TimeoutError("The last attempt never finished.")
        with transaction.atomic():
            definition.handler(**due.payload)
            if not _change(due.pk, attempt, state="done", error=""):
                transaction.set_rollback(True)  # The lease ran out, and another worker has the job.
    except Exception as error:
        log.exception("Job %s (%s) failed on attempt %s", due.pk, due.name, attempt)
        state = "failed" if attempt >= allowed else "pending"
        retry_at = timezone.now() + timedelta(seconds=min(4 ** (attempt - 1), 3600))
        _change(due.pk, attempt, state=state, run_at=retry_at, error=describe(error))
        if reraise:
            raise
    return True


def _change(job_id: int, attempt: int, **values: Any) -> bool:
    """Update a job unless another worker has claimed or finished it since that attempt."""
    return QueuedJob.objects.filter(pk=job_id, attempts=attempt, state="pending").update(**values) == 1
