"""The hooks and fixtures that do not depend on the framework. conftest.py loads them, and has the others."""

import json
import os
import secrets
import ssl
import subprocess
import sys
import time
from importlib import import_module
from urllib.parse import quote

import httpx
import pytest

from app.core.environment import ROOT
from tools.testing import send_sign_in

ROLES = ROOT / "hora" / "roles.json"


def pytest_collection_modifyitems(config, items):
    if "HORA_SELECT" in os.environ:
        ids = [each for each in os.environ["HORA_SELECT"].split("|") if each]
        chosen = {item for item in items if any(each in item.name for each in ids)}
        config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
        items[:] = [item for item in items if item in chosen]


def pytest_sessionfinish(session, exitstatus):
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and "HORA_SELECT" in os.environ:
        session.exitstatus = pytest.ExitCode.OK


def refusal(arguments, *, without):
    """What Python says when it is run without these variables, which must fail."""
    env = {name: value for name, value in os.environ.items() if name not in without}
    done = subprocess.run([sys.executable, *arguments], cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode != 0
    return done.stderr


def _manifest():
    return json.loads(ROLES.read_bytes()) if ROLES.exists() else {"roles": {}}


@pytest.fixture
def credentials():
    """`credentials(role, n=1)` returns what that user sends to sign in."""

    def find(role, n=1):
        users = _manifest()["roles"].get(role, [])
        if not 1 <= n <= len(users):
            raise LookupError(f"hora/roles.json has no user {n} for the role {role!r}. Users count from 1.")
        return users[n - 1]

    return find


@pytest.fixture
def client(new_client):
    return new_client()


@pytest.fixture
def sign_in(new_client, credentials):
    """`sign_in(role, n=1)` returns a new client, signed in as that role's first or second user.

    It never raises AssertionError: a test that cannot sign in has shown nothing about its criterion.
    """

    def signed_in(role, n=1):
        client, manifest = new_client(), _manifest()
        if os.environ.get("HORA_STUB") and not ROLES.exists():
            return client  # The sign-in feature's tests may be written before its manifest.
        user = credentials(role, n)
        result = send_sign_in(client, manifest["sign_in"], user)
        if token := manifest.get("token"):
            client.headers[token["header"]] = token.get("prefix", "") + result[token["field"]]
        return client

    return signed_in


@pytest.fixture
def live_options(request):
    """What a client needs to call the running server."""
    return {
        "base_url": os.environ["HORA_API_URL"],
        "headers": {"X-Hora-Test": quote(request.node.name, safe="")},
        "timeout": 15,
        # The server is on plain HTTP, so an empty trust store spares each test from loading certificates.
        "transport": httpx.HTTPTransport(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)),
    }


@pytest.fixture
def unique():
    """`unique("Atlas")` returns a text that no other test uses."""
    return lambda prefix="test": f"{prefix}-{secrets.token_hex(4)}"


@pytest.fixture
def drain_jobs(commit_db):
    """Runs all due jobs and returns how many ran. A job's error is raised, unless `reraise=False`."""

    def drain(*, reraise=True):
        commit_db()
        for count in range(1000):
            if not import_module("app.core.jobs").run_next(reraise=reraise):
                return count
        raise RuntimeError("The queue does not empty: a job keeps queuing another.")

    return drain


@pytest.fixture
def eventually(commit_db):
    """Calls `check` until it returns something true, and returns that. Fails as an assertion."""

    def wait(check, timeout=10):
        if os.environ.get("HORA_NO_WORKER"):
            timeout = min(timeout, 1)  # No job will run, so a long wait would show nothing more.
        deadline = time.monotonic() + timeout
        commit_db()
        while not (result := check()):
            if time.monotonic() > deadline:
                raise AssertionError(f"Still {result!r} after {timeout} s")
            commit_db()
            time.sleep(0.05)
        return result

    return wait
