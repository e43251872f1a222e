"""Fixtures for all tests. tests/live/conftest.py points them at the running server."""

import os
import time
from contextlib import ExitStack

import django
import pytest

os.environ.update(DJANGO_SETTINGS_MODULE="app.settings", CHEAP_PASSWORD_HASHES="1", COOKIE_SECURE="0")
django.setup()

from app.core import jobs
from app.wsgi import application
from tools import testing
from tools.database import seeded
from tools.stub import load_stub

pytest.register_assert_rewrite("tests")


def pytest_collection_modifyitems(config, items):
    if "HORA_SELECT" in os.environ:
        ids = [each for each in os.environ["HORA_SELECT"].split("|") if each]
        chosen = {item for item in items if any(each in item.name for each in ids)}
        config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
        items[:] = [item for item in items if item in chosen]


def pytest_sessionfinish(session, exitstatus):
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and "HORA_SELECT" in os.environ:
        session.exitstatus = pytest.ExitCode.OK


@pytest.fixture(scope="session")
def restore_database(tmp_path_factory):
    with seeded(tmp_path_factory.mktemp("data")) as restore:
        yield restore


@pytest.fixture(autouse=True)
def database(restore_database):
    """Every test starts from the migrated and seeded database."""
    restore_database()


@pytest.fixture(scope="session")
def graphql_schema():
    from app.schema import schema

    return schema._schema


@pytest.fixture(scope="session")
def _stub():
    return load_stub()


@pytest.fixture
def new_client(graphql_schema, _stub):
    """Makes clients that are not signed in, each with its own cookies."""
    options = {"transport": testing.InProcess(application, _stub), "base_url": "http://127.0.0.1"}
    with ExitStack() as stack:
        yield lambda: stack.enter_context(testing.Client([_stub.schema, graphql_schema], **options))


@pytest.fixture
def client(new_client):
    return new_client()


@pytest.fixture
def sign_in(new_client):
    """`sign_in(role, n=1)` returns a new client, signed in as that role's first or second user."""
    return lambda role, n=1: testing.sign_in(new_client(), role, n)


@pytest.fixture
def credentials():
    """`credentials(role, n=1)` returns the arguments that sign that user in."""
    return testing.credentials


@pytest.fixture
def clock(monkeypatch):
    """The app's clock, stopped at the present. Move it with `advance(days=1)` or `freeze(moment)`."""
    return testing.Clock(monkeypatch)


@pytest.fixture
def drain_jobs():
    """Runs all due jobs and returns how many ran. A job's error is raised, unless `reraise=False`."""

    def drain(*, reraise=True):
        for count in range(1000):
            if not jobs.run_next(reraise=reraise):
                return count
        raise RuntimeError("The queue does not empty: a job keeps queuing another.")

    return drain


@pytest.fixture
def eventually():
    """Calls `check` until it returns something true, and returns that. Fails as an assertion."""

    def wait(check, timeout=10):
        if os.environ.get("HORA_NO_WORKER"):
            timeout = min(timeout, 1)  # No job will run, so a long wait would show nothing more.
        deadline = time.monotonic() + timeout
        while not (result := check()):
            if time.monotonic() > deadline:
                raise AssertionError(f"Still {result!r} after {timeout} s")
            time.sleep(0.05)
        return result

    return wait
