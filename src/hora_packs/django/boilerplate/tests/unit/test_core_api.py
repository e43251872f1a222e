"""The rules that hold for every operation, shown on a schema of this file's own."""

from datetime import date, datetime, timedelta

import pytest
import strawberry
from django.core.exceptions import ImproperlyConfigured
from django.test import override_settings
from django.urls import path

from app.core import views
from app.core.api import Info, anyone, build_schema, operation
from app.core.errors import Refusal, Unauthenticated
from app.core.inputs import validate
from app.core.logs import Discreet
from app.core.models import LoadedSeed
from app.wsgi import application
from tools.testing import Answer, Client, InProcess


def holder(context):
    if not context.bearer_token():
        raise Unauthenticated()
    return context.bearer_token()


@strawberry.input
class NoteInput:
    name: str
    due_on: date | None = None
    sent_at: datetime | None = None


@strawberry.type
class Mutation:
    @operation(holder)
    def note(self, info: Info, input: NoteInput) -> str:
        validate(LoadedSeed(name=input.name))
        return info.context.caller

    @operation(anyone)
    def write(self, info: Info, then: str) -> bool:
        LoadedSeed.objects.create(name="written")
        info.context.set_cookie("mark", "set", timedelta(hours=1))
        if then in ("refuse", "keep"):
            raise Refusal("taken", "Taken.", keep_writes=then == "keep")
        return then == "succeed" or bool(int(then))


schema = build_schema([], [Mutation])


class Urls:
    urlpatterns = [path("api/graphql", views.graphql, {"schema": schema})]


@pytest.fixture
def api():
    transport = InProcess(application, reraise=False)
    with override_settings(ROOT_URLCONF=Urls):
        yield Client([schema._schema], transport=transport, base_url="http://127.0.0.1")


@pytest.mark.parametrize(
    ("then", "code", "kept"),
    [
        ("succeed", None, True),
        ("refuse", "taken", False),
        ("keep", "taken", True),
        ("crash", "internal", False),
    ],
)
def test_writes_and_cookies_stand_or_fall_together(api, then, code, kept):
    assert api.call("write", then=then).code == code
    assert LoadedSeed.objects.filter(name="written").exists() == kept
    assert ("mark" in api.cookies) == kept


def test_a_cookie_is_hidden_from_scripts_and_other_sites(api):
    with override_settings(COOKIE_SECURE=True):
        header = api.call("write", then="succeed").response.headers["Set-Cookie"]

    assert {"HttpOnly", "SameSite=Strict", "Secure"} <= set(header.split("; "))


def test_a_crash_puts_the_input_in_neither_the_answer_nor_the_log(api, caplog):
    answer = api.call("write", then="private words")

    [logged] = map(Discreet().format, caplog.records)
    assert "ValueError" in logged
    assert "private words" not in logged + answer.response.text


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("name", "\0"),
        ("name", "\ud800"),
        ("name", "x" * 201),
        ("dueOn", "9999-12-31"),
        ("sentAt", "2020-01-01T10:00"),
    ],
    ids=["nul", "surrogate", "long", "far", "naive"],
)
def test_odd_input_is_invalid_but_a_stranger_is_not_told(api, field, value):
    note = {"name": "plain", field: value}
    assert api.call("note", input=note).code == "unauthenticated"

    api.headers["Authorization"] = "Bearer someone"
    answer = api.call("note", input=note)

    assert (answer.code, list(answer.fields)) == ("invalid", [field])
    assert api.ok("note", input={"name": "plain"}) == "someone"


def test_a_value_of_the_wrong_type_is_not_repeated(api):
    answer = api.call("note", input={"name": "plain", "dueOn": "private words"})

    assert answer.code == "malformed"
    assert "private words" not in answer.response.text
    assert list(answer.fields) == ["dueOn"]


def test_a_blank_value_names_its_field(api):
    assert list(api.call("note", input={"name": None}).fields) == ["name"]
    assert list(api.call("write", then=None).fields) == ["then"]


@pytest.mark.parametrize(
    "query",
    [
        "mutation { write(then: 987654) }",
        'mutation { write(then: "a" "987654") }',
        "mutation { write(then: x987654) }",
        'mutation { note(input: {name: "987654", other: 1}) }',
        'mutation { note(input: {name: "a", dueOn: "987654"}) }',
        'mutation { note(input: {dueOn: "2020-01-01", sentAt: "987654"}) }',
        "mutation($then: String! = 987654) { write(then: $then) }",
    ],
)
def test_a_value_in_the_query_itself_is_not_repeated(api, query):
    answer = Answer("write", api.post("/api/graphql", json={"query": query}))

    assert answer.code == "malformed"
    assert "987654" not in answer.response.text


def test_no_operation_answers_that_no_feature_declares(api):
    @strawberry.type
    class Query:
        @operation(holder)
        def mine(self) -> bool:
            return True

    assert api.call("ready").code == "not_found"
    assert "ready" not in build_schema([Query], []).as_str()


@pytest.mark.parametrize(
    ("query", "headers"),
    [
        ('mutation { write(then: "succeed") }', {"Content-Type": "text/plain"}),
        ('mutation { write(then: "succeed") }', {"Sec-Fetch-Site": "cross-site"}),
        ('mutation { a: write(then: "succeed") b: write(then: "succeed") }', {}),
        ('mutation { ... on Mutation { write(then: "succeed") } }', {}),
        ("{ __schema { types { name } } }", {}),
        ("{", {}),
        (7, {}),
    ],
)
def test_a_forged_or_malformed_request_runs_nothing(api, query, headers):
    answer = Answer("write", api.post("/api/graphql", json={"query": query}, headers=headers))

    assert answer.code == "malformed"
    assert not LoadedSeed.objects.filter(name="written").exists()


def test_an_operation_without_a_guard_stops_the_server():
    @strawberry.type
    class Query:
        @strawberry.field
        def open(self) -> bool:
            return True

    with pytest.raises(ImproperlyConfigured, match="who may call it"):
        build_schema([Query], [])


def test_an_operation_cannot_be_defined_twice():
    with pytest.raises(ImproperlyConfigured, match="defined twice"):
        build_schema([], [Mutation, Mutation])
