import logging
import signal
import threading
from typing import Any

from django.core.management import BaseCommand
from django.db import InterfaceError, OperationalError, connection

from app.core import jobs

log = logging.getLogger(__name__)

POLL_SECONDS = 0.2


class Command(BaseCommand):
    help = "Runs background jobs until it is ended. Several may run at once."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        stopping = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        queued: dict[str, int] = {}
        while not stopping.is_set():
            try:
                jobs.schedule(queued)
                if not jobs.run_next():
                    stopping.wait(POLL_SECONDS)
            except (InterfaceError, OperationalError):
                log.exception("The database is not available. Trying again.")
                connection.close()
                stopping.wait(2)
