"""Live tests call the running server, and share its database and worker."""

import os
import secrets
import ssl
from contextlib import ExitStack
from urllib.parse import quote

import httpx
import pytest

from app.core.jobs import enqueue
from app.core.models import QueuedJob
from tools.testing import Client


@pytest.fixture(autouse=True)
def database():
    """Leaves the settings alone, so that the models read and write the server's database."""


@pytest.fixture
def new_client(request, graphql_schema):
    def make():
        client = Client(
            [graphql_schema],
            base_url=os.environ["HORA_API_URL"],
            headers={"X-Hora-Test": quote(request.node.name, safe="")},
            timeout=15,
            transport=transport,
        )
        return stack.enter_context(client)

    # The server is on plain HTTP, so an empty trust store spares each test from loading certificates.
    transport = httpx.HTTPTransport(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    with ExitStack() as stack:
        yield make


@pytest.fixture
def unique():
    """`unique("Atlas")` returns a text that no other test uses."""
    return lambda prefix="test": f"{prefix}-{secrets.token_hex(4)}"


@pytest.fixture
def run_job(eventually):
    """Queues a job, such as a periodic one, and waits until the real worker has finished it."""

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
