"""The tables of the core, and a base for the features' own."""

from django.db import models


class Timestamped(models.Model):
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True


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


class LoadedSeed(models.Model):
    name = models.CharField(max_length=200, primary_key=True)

    class Meta:
        db_table = "core_seeds"
