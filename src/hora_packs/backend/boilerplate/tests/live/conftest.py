"""Live tests call the running server, and share its database and worker."""

from contextlib import ExitStack

import httpx
import pytest


@pytest.fixture(autouse=True)
def database():
    """Leaves the settings alone, so that `db` is the server's database."""


@pytest.fixture
def new_client(live_options, commit_db):
    hooks = {"request": [lambda _: commit_db()]}
    with ExitStack() as stack:
        yield lambda: stack.enter_context(httpx.Client(event_hooks=hooks, trust_env=False, **live_options))


@pytest.fixture
def run_job(db, eventually):
    """Queues a job, such as a periodic one, and waits until the real worker has finished it."""
    from app.core.jobs import enqueue  # An app has a queue once its spec declares a job.

    def run(name, payload=None):
        queued = enqueue(db, name, payload)
        eventually(lambda: queued.state == "done" or queued.error)
        assert queued.state == "done", f"{name} failed: {queued.error}"
        db.commit()

    return run


@pytest.fixture
def clock():
    raise RuntimeError(
        "A live test cannot move the server's clock. Arrange rows with earlier dates through `db`."
    )


@pytest.fixture
def drain_jobs():
    raise RuntimeError("The real worker runs the jobs of a live test. Wait with `eventually` or `run_job`.")
