"""What the engine's proxy makes of the calls that tests send through it."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlencode

import pytest
from fixture.honest import fragment
from gates.test_graphql import FEATURE, NOTES, SESSION

from hora.gates.api.client import connect
from hora.gates.api.documents import join
from hora.gates.api.drafts import draft_problems
from hora.gates.api.proxy import watch

GRAPHQL, REST = join([SESSION, NOTES]), fragment("notes")
BOTH = 'mutation { signIn(input: {name: "a"}) { token } n: addNote(input: {text: "b"}) { id } }'
TOKEN, ONE = {"token": "t"}, "{ note(noteId: 1) { id } }"
ITEM = {"id": 1, "text": "A", "filed": False}


def seen(contract, method, target, sent, answer, status=200, **options):
    """The calls that are credited, and the faults, when the server gives this answer."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response_only(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        with watch(url, contract, "/health", contract.get("path", ""), **options) as api, connect(api.url) as client:
            client.request(method, target, json=sent)
    return [(call.operation, call.status) for call in api.calls], "\n".join(api.misfits)


def asked(sent, answer, **options):
    sent = {"query": sent} if isinstance(sent, str) else sent
    return seen(GRAPHQL, "POST", "/api/graphql", sent, answer, **options)


def refusal(code, *path, data=None):
    return {"data": data, "errors": [{"message": "No", "path": path, "extensions": {"code": code}}]}


@pytest.mark.parametrize(
    ("sent", "answer", "calls"),
    [
        (BOTH, {"data": {"signIn": TOKEN, "n": {"id": 1}}}, [("signIn", 200), ("addNote", 200)]),
        (BOTH, refusal("invalid", "n"), [("addNote", 400)]),
        (
            {"query": f"query A {ONE} {BOTH.replace('mutation', 'mutation B')}", "operationName": "A"},
            {"data": {"note": {"id": 1}}},
            [("note", 200)],
        ),
        (
            {"query": f"{BOTH.replace('mutation', 'mutation B')} query A {ONE}", "operationName": "A"},
            {"data": {"note": {"id": 1}}},
            [("note", 200)],
        ),
        (
            [{"query": ONE}, {"query": ONE}],
            [refusal("not_found", "note"), {"data": {"note": {"id": 1}}}],
            [("note", 404), ("note", 200)],
        ),
        ("{ note(noteId: 1) @skip(if: true) { id } }", {"data": {}}, []),
        (
            "{ __typename ...F } fragment F on Query { ... on Query { my: note(noteId: 1) { __typename id: text } } }",
            {"data": {"__typename": "Query", "my": {"__typename": "Note", "id": "Milk"}}},
            [("note", 200)],
        ),
        (
            "{ note(noteId: 1) { text due } }",
            refusal("not_found", "note", "due", data={"note": {"text": "Milk", "due": None}}),
            [("note", 200)],
        ),
        ("{ ready }", {"data": {"ready": True}}, []),
        ("{ ready }", refusal("not_found", "ready"), []),
        ("{ everything }", {"errors": [{"message": "No such field"}]}, []),
    ],
    ids=[
        "two",
        "one refused",
        "first named",
        "last named",
        "batch",
        "skipped",
        "aliases",
        "part",
        "ready",
        "unready",
        "typo",
    ],
)
def test_each_root_field_that_ran_is_credited(sent, answer, calls):
    assert asked(sent, answer) == (calls, "")


@pytest.mark.parametrize(
    ("sent", "answer", "said"),
    [
        (BOTH, {"data": {"signIn": TOKEN, "n": {"id": "one"}}}, "addNote answered with a result that breaks"),
        (BOTH, refusal("blank", "n"), "addNote answered with the code 'blank'"),
        (BOTH, refusal("internal", "elsewhere"), "addNote failed"),
        ("{ note(noteId: 1) { id } all }", {"data": {"note": {"id": 1}, "all": []}}, "all answered, but is not in"),
        ("{ all }", refusal("forbidden", "all"), "all answered, but is not in"),
        ([{"query": "{ all }"}], [{"data": {"all": []}}], "all answered, but is not in"),
        ("{ ready { hash } }", {"data": {"ready": {"hash": "x"}}}, "ready answered, but is not in"),
        ("{ note(noteId: 1) { n: id } }", {"data": {"note": {"n": "one"}}}, "breaks the contract"),
        ("{ note(noteId: 1) { text: owner } }", {"data": {"note": {"text": "Ann"}}}, "$.owner, which is not in"),
        ({"id": "stored"}, {"data": {"all": []}}, "could not be read"),
        (ONE, "Hello", "note failed"),
    ],
)
def test_each_root_field_is_held_to_the_contract(sent, answer, said):
    assert said in asked(sent, answer)[1]


def test_a_query_in_the_address_is_read_too():
    target = "/api/graphql?" + urlencode({"query": ONE})
    assert seen(GRAPHQL, "GET", target, None, {"data": {"note": {"id": 1}}}) == ([("note", 200)], "")


def test_adopted_code_may_serve_more_than_its_contract():
    answer = {"data": {"note": {"owner": "Ann"}, "all": []}}
    assert asked("{ all note(noteId: 1) { owner } }", answer, partial=True) == ([("note", 200)], "")


@pytest.mark.parametrize(
    ("method", "target", "answer", "said"),
    [
        ("GET", "/api/notes", {"items": [ITEM, ITEM | {"hash": "x"}]}, "$.items[].hash, which is not in the contract"),
        ("POST", "/health", {}, "POST /health answered 200, but is not in the contract"),
    ],
)
def test_what_no_contract_declares_is_not_served_unseen(method, target, answer, said):
    assert said in seen(REST, method, target, None, answer)[1]


@pytest.mark.parametrize(
    "schema",
    [
        {},
        {"type": "object"},
        {"properties": {"a": {}}, "additionalProperties": {"type": "object"}},
        {"allOf": [{"properties": {"a": {}}}, {"properties": {"b": {"properties": {"c": {}}}}}]},
        {"anyOf": [{"type": "null"}, {"properties": {"a": {}}}, {"properties": {"a": {}, "b": {}}}]},
        {"properties": {"a": {}}, "oneOf": [{"properties": {"b": {}}, "required": ["b"]}, {"required": ["z"]}]},
    ],
)
def test_an_answer_may_hold_all_that_its_schema_allows(schema):
    responses = {"200": {"content": {"application/json": {"schema": schema}}}}
    contract = {"paths": {"/it": {"get": {"responses": responses}}}}
    assert seen(contract, "GET", "/it", None, {"a": 1, "b": {"c": 2}}) == ([("GET /it", 200)], "")


def test_an_example_that_the_stub_could_not_serve_is_refused_in_the_draft():
    draft = json.loads(json.dumps(REST).replace('"filed": false', '"filed": false, "hash": "x"'))
    assert "with $.hash, which its schema lacks" in "\n".join(draft_problems(FEATURE, draft, {}, False))


@pytest.mark.parametrize(("status", "said"), [(500, "GET /it answered 500"), (503, "")])
def test_a_contract_cannot_excuse_a_crash(status, said):
    contract = {"paths": {"/it": {"get": {"responses": {"500": {}, "503": {}}}}}}
    assert seen(contract, "GET", "/it", None, None, status)[1].partition(",")[0] == said
