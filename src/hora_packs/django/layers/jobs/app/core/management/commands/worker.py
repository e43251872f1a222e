from typing import Any

from django.core.management import BaseCommand
from django.db import InterfaceError, OperationalError, connection

from app.core import jobs, scheduling


class Command(BaseCommand):
    help = "Runs background jobs until it is ended. Several may run at once."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        scheduling.work(jobs.schedule, jobs.run_next, (InterfaceError, OperationalError), connection.close)
