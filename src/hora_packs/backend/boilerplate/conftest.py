"""Fixtures for all tests. tests/live/conftest.py points them at the running server."""

import os
import threading
from contextlib import ExitStack

import httpx
import pytest
from sqlalchemy.orm import Session

from app.core import clock as app_clock
from app.core.db import engine
from app.core.discovery import load
from app.core.environment import allow_no_database
from app.core.settings import settings
from tools import testing

os.environ.update(CHEAP_PASSWORD_HASHES="1", COOKIE_SECURE="0")
allow_no_database()
pytest.register_assert_rewrite("tests")
pytest_plugins = ["tools.fixtures"]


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
    load("models", "jobs")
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
def clock():
    """The app's clock, stopped at the present. Move it with `advance(days=1)` or `freeze(moment)`."""
    app_clock.freeze(app_clock.now())
    return app_clock
