"""The rules of the job queue, and the worker's loop. jobs.py keeps the queue in the database."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeVar

log = logging.getLogger(__name__)

ATTEMPTS = 5
LEASE = timedelta(minutes=5)  # A claimed job falls due again after this long, in case its worker died.
KEPT = timedelta(days=7)  # Then a job that is done is deleted, unless `enqueue` was given a key for it.
PERIOD = "@period:"  # Begins the key of a periodic job's run.
POLL_SECONDS = 0.2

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
    """Register a job's handler. With `every`, the worker queues it once in each such period."""

    def register(handler: Handler) -> Handler:
        if name in definitions:
            raise ValueError(f"Two jobs are named {name}. Prefix each with its feature.")
        definitions[name] = Definition(handler, attempts, every)
        return handler

    return register


def require(name: str) -> Definition:
    if name not in definitions:
        raise LookupError(f"No job is named {name}. Declare it with @job in the feature's jobs.py.")
    return definitions[name]


def periods_begun(queued: dict[str, int], now: datetime) -> Iterator[tuple[str, str]]:
    """The name and key of each periodic job to queue. `queued` remembers the last period of each."""
    for name, definition in definitions.items():
        if definition.every:
            period = int(now.timestamp() // definition.every.total_seconds())
            if queued.get(name) != period:
                yield name, f"{PERIOD}{period}"
                queued[name] = period


def handler_for(name: str, attempt: int) -> Callable[..., None]:
    if attempt > require(name).attempts:
        raise TimeoutError("The last attempt never finished.")
    return require(name).handler


def after_failure(name: str, attempt: int, now: datetime) -> dict[str, Any]:
    """A newer server may queue a job that this worker does not know yet, so that is retried too."""
    allowed = definitions[name].attempts if name in definitions else ATTEMPTS
    retry_at = now + timedelta(seconds=min(4 ** (attempt - 1), 3600))
    return {"state": "failed" if attempt >= allowed else "pending", "run_at": retry_at}


def work(
    schedule: Callable[[dict[str, int]], None],
    run_next: Callable[[], bool],
    outages: tuple[type[Exception], ...],
    disconnect: Callable[[], None],
) -> None:
    """Runs jobs until the process is asked to end, and outlasts the database's `outages`."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    queued: dict[str, int] = {}
    while not stopping.is_set():
        try:
            schedule(queued)
            if not run_next():
                stopping.wait(POLL_SECONDS)
        except outages:
            log.exception("The database is not available. Trying again.")
            disconnect()
            stopping.wait(2)
