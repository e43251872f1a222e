"""A durable job queue in the application's own database."""

import logging
from datetime import datetime
from typing import Any

from django.db import models, transaction
from django.utils import timezone

from app.core import scheduling
from app.core.logs import describe
from app.core.scheduling import job as job

log = logging.getLogger(__name__)


class QueuedJob(models.Model):
    name = models.CharField(max_length=200)
    payload = models.JSONField()
    key = models.CharField(max_length=300, null=True, unique=True)
    state = models.CharField(max_length=10, default="pending")  # Then "done" or "failed".
    attempts = models.IntegerField(default=0)
    run_at = models.DateTimeField()
    error = models.TextField(default="")

    class Meta:
        db_table = "core_jobs"
        indexes = [models.Index(fields=["state", "run_at"], name="core_jobs_due")]


def enqueue(
    name: str,
    payload: dict[str, Any] | None = None,
    *,
    run_at: datetime | None = None,
    key: str | None = None,
) -> QueuedJob:
    """Queue a job in the caller's transaction. A job with a `key` is queued once only."""
    scheduling.require(name)
    values = {"name": name, "payload": payload or {}, "run_at": run_at or timezone.now()}
    if key is None:
        return QueuedJob.objects.create(**values)
    return QueuedJob.objects.get_or_create(key=f"{name}:{key}", defaults=values)[0]


def schedule(queued: dict[str, int]) -> None:
    for name, key in scheduling.periods_begun(queued, timezone.now()):
        enqueue(name, key=key)


def run_next(*, reraise: bool = False) -> bool:
    """Run the job that has been due longest. Return False if none is due."""
    due = (
        QueuedJob.objects.filter(state="pending", run_at__lte=timezone.now()).order_by("run_at", "pk").first()
    )
    if due is None:
        return False
    attempt = due.attempts + 1
    if not _change(due.pk, due.attempts, attempts=attempt, run_at=timezone.now() + scheduling.LEASE):
        return True
    try:
        handler = scheduling.handler_for(due.name, attempt)
        with transaction.atomic():
            handler(**due.payload)
            if not _change(due.pk, attempt, state="done", error=""):
                transaction.set_rollback(True)  # The lease ran out, and another worker has the job.
    except Exception as error:
        log.exception("Job %s (%s) failed on attempt %s", due.pk, due.name, attempt)
        retry = scheduling.after_failure(due.name, attempt, timezone.now())
        _change(due.pk, attempt, error=describe(error), **retry)
        if reraise:
            raise
    else:
        _forget(due.name)
    return True


def _forget(name: str) -> None:
    old = QueuedJob.objects.filter(name=name, state="done", run_at__lt=timezone.now() - scheduling.KEPT)
    old.filter(models.Q(key=None) | models.Q(key__startswith=f"{name}:{scheduling.PERIOD}")).delete()


def _change(job_id: int, attempt: int, **values: Any) -> bool:
    """Update a job unless another worker has claimed or finished it since that attempt."""
    return QueuedJob.objects.filter(pk=job_id, attempts=attempt, state="pending").update(**values) == 1
