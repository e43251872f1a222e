"""Fixtures for all tests. tests/live/conftest.py points them at the running server."""

import os
from contextlib import ExitStack

import django
import pytest

from app.core.environment import allow_no_database

os.environ.update(DJANGO_SETTINGS_MODULE="app.settings", CHEAP_PASSWORD_HASHES="1", COOKIE_SECURE="0")
allow_no_database()
django.setup()

from app.wsgi import application
from tools import testing
from tools.database import seeded
from tools.stub import Stub
from tools.stub_server import stub_document

pytest.register_assert_rewrite("tests")
pytest_plugins = ["tools.fixtures"]


@pytest.fixture(scope="session")
def restore_database(tmp_path_factory):
    with seeded(tmp_path_factory.mktemp("data")) as restore:
        yield restore


@pytest.fixture(autouse=True)
def database(restore_database):
    """Every test starts from the migrated and seeded database."""
    restore_database()


@pytest.fixture
def commit_db():
    """Django commits each write by itself."""
    return lambda: None


@pytest.fixture(scope="session")
def graphql_schema():
    from app.schema import schema

    return schema._schema


@pytest.fixture(scope="session")
def _stub():
    return Stub(stub_document())


@pytest.fixture
def new_client(graphql_schema, _stub):
    """Makes clients that are not signed in, each with its own cookies."""
    options = {"transport": testing.InProcess(application, _stub), "base_url": "http://127.0.0.1"}
    with ExitStack() as stack:
        yield lambda: stack.enter_context(testing.Client([_stub.schema, graphql_schema], **options))


@pytest.fixture
def clock(monkeypatch):
    """The app's clock, stopped at the present. Move it with `advance(days=1)` or `freeze(moment)`."""
    return testing.Clock(monkeypatch)
