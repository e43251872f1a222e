from typing import Any

from django.apps import apps
from django.core.checks import Tags
from django.core.management.commands import makemigrations


class Command(makemigrations.Command):
    """Unless it is named, Django passes over an app that has no migrations yet. So this names them all."""

    requires_system_checks = [Tags.models]

    def handle(self, *app_labels: str, **options: Any) -> None:
        super().handle(*(app_labels or [config.label for config in apps.get_app_configs()]), **options)
