"""Fixtures for all tests. tests/live/conftest.py points them at the running server."""

import os
import threading
import time
from contextlib import ExitStack

import httpx
import pytest
from sqlalchemy.orm import Session

from app.core import clock as app_clock
from app.core import jobs
from app.core.db import engine
from app.core.discovery import feature_modules, load_models
from app.core.settings import settings
from tools import testing

os.environ.update(CHEAP_PASSWORD_HASHES="1", COOKIE_SECURE="0")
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
def reset_database(tmp_path_factory):
    from tools import databases

    url = settings().database_url
    files = url.startswith("sqlite")
    with databases.in_files(tmp_path_factory.mktemp("data")) if files else databases.on_server(url) as reset:
        yield reset


@pytest.fixture(autouse=True)
def database(reset_database):
    """Every test starts from the migrated and seeded database."""
    reset_database()
    yield
    app_clock.reset()


@pytest.fixture
def db(database):
    """A session for arranging and inspecting. It commits before each request and each run of jobs."""
    load_models()
    feature_modules("jobs")
    with Session(engine().execution_options(writes=True)) as session:
        yield session


@pytest.fixture
def commit_db(db):
    """What clients call before a request. A test may send requests from several threads."""
    lock = threading.Lock()

    def commit():
        with lock:
            db.commit()

    return commit


@pytest.fixture(scope="session")
def app_and_stub():
    from app.main import app

    return app, testing.stub_for(app)


@pytest.fixture
def new_client(app_and_stub, commit_db):
    """Makes clients that are not signed in, each with its own cookies."""
    transport = testing.InProcess(*app_and_stub, before=commit_db)
    with ExitStack() as stack:
        yield lambda: stack.enter_context(httpx.Client(transport=transport, base_url="http://127.0.0.1"))


@pytest.fixture
def client(new_client):
    return new_client()


@pytest.fixture
def sign_in(new_client):
    """`sign_in(role, n=1)` returns a new client, signed in as that role's first or second user."""
    return lambda role, n=1: testing.sign_in(new_client(), role, n)


@pytest.fixture
def credentials():
    """`credentials(role, n=1)` returns the request body that signs that user in."""
    return testing.credentials


@pytest.fixture
def clock():
    """The app's clock, stopped at the present. Move it with `advance(days=1)` or `freeze(moment)`."""
    app_clock.freeze(app_clock.now())
    return app_clock


@pytest.fixture
def drain_jobs(db):
    """Runs all due jobs and returns how many ran. A job's error is raised, unless `reraise=False`."""

    def drain(*, reraise=True):
        db.commit()
        for count in range(1000):
            if not jobs.run_next(reraise=reraise):
                return count
        raise RuntimeError("The queue does not empty: a job keeps queuing another.")

    return drain


@pytest.fixture
def eventually(db):
    """Calls `check` until it returns something true, and returns that. Fails as an assertion."""

    def wait(check, timeout=10):
        if os.environ.get("HORA_NO_WORKER"):
            timeout = min(timeout, 1)  # No job will run, so a long wait would show nothing more.
        deadline = time.monotonic() + timeout
        while True:
            db.commit()
            if result := check():
                return result
            if time.monotonic() > deadline:
                raise AssertionError(f"Still {result!r} after {timeout} s")
            db.commit()
            time.sleep(0.05)

    return wait
