from typing import Annotated

import httpx
import pytest
from fastapi import Depends, FastAPI
from sqlalchemy import Integer, literal_column, select

from app.core.errors import Conflict, NotImplementedYet, Unauthenticated
from app.core.http import Db, api_router, handle_errors
from app.core.models_seeds import LoadedSeed
from app.core.schemas import Id, Schema
from tools.testing import InProcess

router = api_router()


class Note(Schema):
    short_name: str


def nobody():
    raise Unauthenticated()


@router.post("/protected")
def protected(_user: Annotated[None, Depends(nobody)], body: Note): ...


@router.post("/notes/{outcome}")
def write(outcome: str, body: Note, db: Db) -> Note:
    db.add(LoadedSeed(name=body.short_name))
    if outcome == "kept":
        return body
    db.flush()
    raise {"refused": Conflict("taken", "Taken."), "unfinished": NotImplementedYet()}[outcome]


@router.get("/notes/{number}")
def read(number: Id, db: Db) -> bool:
    return bool(db.scalar(select(literal_column("0", Integer) == number)))


@pytest.fixture
def sample(db):
    app = FastAPI()
    app.include_router(router)
    handle_errors(app)
    transport = InProcess(app, before=db.commit, reraise=False)
    return httpx.Client(transport=transport, base_url="http://127.0.0.1")


def test_health(client):
    assert client.get("/api/health").json() == {"status": "ok"}


@pytest.mark.parametrize("path", ["/api/no-such-route", "/docs", "/openapi.json"])
def test_an_unknown_route_is_not_found(client, path):
    response = client.get(path)
    assert (response.status_code, response.json()["code"]) == (404, "not_found")


def test_validation_names_the_field(sample):
    response = sample.post("/notes/kept", json={})
    assert (response.status_code, response.json()["code"]) == (422, "invalid")
    assert list(response.json()["fields"]) == ["shortName"]


@pytest.mark.parametrize("body", ["{}", "{malformed"])
@pytest.mark.parametrize(("path", "status"), [("/protected", 401), ("/notes/kept", 422)])
def test_authentication_comes_before_validation(sample, body, path, status):
    assert sample.post(path, content=body, headers={"Content-Type": "application/json"}).status_code == status


@pytest.mark.parametrize(
    ("outcome", "status", "code"),
    [("refused", 409, "taken"), ("unfinished", 501, "not_implemented"), ("crash", 500, "internal")],
)
def test_an_error_rolls_back(sample, db, outcome, status, code):
    response = sample.post(f"/notes/{outcome}", json={"shortName": "a"})
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert db.get(LoadedSeed, "a") is None


def test_success_is_answered_only_after_the_commit(sample):
    assert sample.post("/notes/kept", json={"shortName": "a"}).json() == {"shortName": "a"}
    assert sample.post("/notes/kept", json={"shortName": "a"}).status_code == 500


def test_what_the_database_cannot_hold_is_refused(sample, db):
    answers = [sample.post("/notes/kept", json={"shortName": name}) for name in ("\0", "x" * 5000)]
    expected = 200 if db.get_bind().dialect.name == "sqlite" else 422  # SQLite holds both.
    assert [answer.status_code for answer in answers] == [expected] * 2


def test_a_large_id_is_simply_not_there(sample):
    assert sample.get(f"/notes/{2**63 - 1}").json() is False
