from io import StringIO
from typing import Any

from django.core.checks import Tags
from django.core.management import CommandError, call_command
from django.core.management.commands import migrate


class Command(migrate.Command):
    """Refuses to migrate while the models and the migrations disagree."""

    requires_system_checks = [Tags.models, Tags.database]

    def handle(self, *args: Any, **options: Any) -> None:
        missing = StringIO()
        try:
            call_command("makemigrations", check=True, interactive=False, stdout=missing)
        except SystemExit:
            raise CommandError(
                f"The models and the migrations disagree. No migration does this:\n{missing.getvalue()}"
                "Write one: .venv/bin/python manage.py makemigrations"
            ) from None
        super().handle(*args, **options)
