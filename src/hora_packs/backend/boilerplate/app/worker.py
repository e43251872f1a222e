"""Runs background jobs until it is ended. Several may run at once."""

import logging
import signal
import threading

from sqlalchemy.exc import OperationalError

from app.core import jobs
from app.core.discovery import feature_modules, load_models

POLL_SECONDS = 0.2


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    load_models()
    feature_modules("jobs")
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    queued: dict[str, int] = {}
    while not stopping.is_set():
        try:
            jobs.schedule(queued)
            if not jobs.run_next():
                stopping.wait(POLL_SECONDS)
        except OperationalError:
            logging.exception("The database is not available. Trying again.")
            stopping.wait(2)


if __name__ == "__main__":
    main()
