"""Live tests call the running server, and share its database and worker."""

from contextlib import ExitStack

import pytest

from tools.testing import Client


@pytest.fixture(autouse=True)
def database():
    """Leaves the settings alone, so that the models read and write the server's database."""


@pytest.fixture
def new_client(live_options, graphql_schema):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(Client([graphql_schema], **live_options))


@pytest.fixture
def run_job(eventually):
    """Queues a job, such as a periodic one, and waits until the real worker has finished it."""
    from app.core.jobs import QueuedJob, enqueue  # An app has a queue once its spec declares a job.

    def run(name, payload=None):
        row = QueuedJob.objects.filter(pk=enqueue(name, payload).pk)
        tried = eventually(row.exclude(state="pending", error="").first)
        assert tried.state == "done", f"{name} failed: {tried.error}"

    return run


@pytest.fixture
def clock():
    raise RuntimeError("A live test cannot move the server's clock. Give its own rows earlier dates instead.")


@pytest.fixture
def drain_jobs():
    raise RuntimeError("The real worker runs the jobs of a live test. Wait with `eventually` or `run_job`.")
