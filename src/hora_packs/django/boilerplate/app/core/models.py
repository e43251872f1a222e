"""The tables of the core, and a base for the features' own."""

from django.db import models


class Timestamped(models.Model):
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True


class LoadedSeed(models.Model):
    name = models.CharField(max_length=200, primary_key=True)

    class Meta:
        db_table = "core_seeds"
