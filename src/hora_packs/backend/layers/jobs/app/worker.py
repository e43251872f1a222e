"""Runs background jobs until it is ended. Several may run at once."""

import logging

from sqlalchemy.exc import OperationalError

from app.core import jobs, scheduling
from app.core.db import engine
from app.core.discovery import load

if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    load("models", "jobs")
    scheduling.work(jobs.schedule, jobs.run_next, (OperationalError,), engine().dispose)
