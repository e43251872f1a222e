"""Live tests call the running server, and share its database and worker."""

import os
import secrets
import ssl
from contextlib import ExitStack
from urllib.parse import quote

import httpx
import pytest

from app.core.jobs import enqueue


@pytest.fixture(autouse=True)
def database():
    """Leaves the settings alone, so that `db` is the server's database."""


@pytest.fixture
def new_client(request, commit_db):
    def make():
        client = httpx.Client(
            base_url=os.environ["HORA_API_URL"],
            headers={"X-Hora-Test": quote(request.node.name, safe="")},
            event_hooks={"request": [lambda _: commit_db()]},
            timeout=15,
            trust_env=False,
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
def run_job(db, eventually):
    """Queues a job, such as a periodic one, and waits until the real worker has finished it."""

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
