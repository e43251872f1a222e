"""The API gates on a GraphQL backend."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from graphql import build_schema, graphql_sync

from hora.gates.api.documents import endpoints, join, named, serving
from hora.gates.api.drafts import draft_problems
from hora.gates.api.endpoint import Answer
from hora.gates.runner import Job, run_job
from hora.gates.verdict import Promise, Scope
from hora.spec.model import Feature, Operation, Screen
from hora.stack.handbook import Origin

NOTE = {"id": 1, "text": "Milk", "due": "2027-01-31"}
SESSION = {
    "graphql": "input SignInInput { name: String! } type Session { token: String! } "
    "type Mutation { signIn(input: SignInInput!): Session! }",
    "path": "/api/graphql",
    "operations": {
        "signIn": {"public": True, "codes": [], "arguments": {"input": {"name": "a"}}, "result": {"token": "t"}}
    },
}
NOTES = {
    "graphql": "scalar Date input AddNoteInput { text: String!, due: Date } "
    "type Note { id: Int!, text: String!, due: Date } "
    "type Query { note(noteId: Int!): Note! } type Mutation { addNote(input: AddNoteInput!): Note! }",
    "path": "/api/graphql",
    "operations": {
        "note": {
            "public": False,
            "codes": ["unauthenticated", "not_found"],
            "arguments": {"noteId": 1},
            "result": NOTE,
        },
        "addNote": {
            "public": False,
            "codes": ["unauthenticated", "invalid"],
            "arguments": {"input": {"text": "Milk"}},
            "result": NOTE,
        },
    },
}
FEATURE = Feature("notes", "", "", operations=(Operation("note", "query", "x"), Operation("addNote", "mutation", "x")))
CALL = {"role": "writer", "path": "", "keep": {}}
TRESPASS = {
    "what": "reading another's note",
    "setup": [CALL | {"user": 1, "operation": "addNote", "body": {"input": {"text": "Mine"}}, "keep": {"n": "id"}}],
    "attempt": CALL | {"user": 2, "operation": "note", "body": {"noteId": "{n}"}},
    "hides": "",
}
GATES = ("contract", "strangers", "odd_requests", "environment", "trespasses.drafted")


CLIENT = """import os, httpx
httpx.post(os.environ["HORA_API_URL"] + "/api/graphql", json={"query": QUERY, "variables": {}}, trust_env=False)
open(os.environ["HORA_OUT"], "w").write("<testsuite><testcase name='it calls'/></testsuite>")
"""


def backend(fault):
    server = Path(__file__).with_name("graphql_server.py")
    run = shlex.join(["env", f"FAULT={fault}", sys.executable, str(server)])
    commands = dict.fromkeys(("install", "lint", "test", "live_test", "scan", "migrate", "seed"), "true")
    commands |= {"serve": f"{run} serve", "export_contract": f"{run} export", "stub": f"{run} serve"}
    return Origin("backend", "", commands, {}, "", graphql="/api/graphql", manifests={"roles": "roles.json"})


def measure(bench, fault, gates, trespasses=(TRESPASS,)):
    users = [{"input": {"name": "one"}}, {"input": {"name": "two"}}]
    roles = {"sign_in": "signIn", "roles": {"writer": users}, "token": {"field": "token", "header": "X-Token"}}
    (bench / "backend").mkdir()
    (bench / "backend/roles.json").write_text(json.dumps(roles))
    scope = Scope({"backend": backend(fault)}, join([SESSION, NOTES]), Promise(FEATURE, {}, NOTES, trespasses))
    return run_job(Job(scope, bench, tuple((gate, "backend") for gate in gates), ""))


def test_an_honest_server_passes(tmp_path):
    verdicts = measure(tmp_path, "none", GATES)
    assert [verdict.fault for verdict in verdicts] == [""] * len(GATES)
    evidence = "; ".join(verdict.evidence for verdict in verdicts)
    assert all(part in evidence for part in ("3 operations", "2 protected", "1 role sign in", "1 trespass refused"))
    assert "beside `ready`, which no spec declares" in evidence


@pytest.mark.parametrize(
    ("fault", "gate", "said"),
    [
        ("nullable", "contract", "the server has null | string"),
        ("leak", "contract", "response 200.hash: the contract has nothing"),
        ("undeclared", "contract", "everything is in the server, but not in the contract"),
        ("behind ready", "contract", "ready is in the server"),
        ("namesake", "contract", "addNote, kind: the contract has mutation; the server has query"),
        ("renamed input", "contract", "the server has NoteInput!"),
        ("arguments", "contract", "Session.token takes arguments"),
        ("open", "strangers", "addNote is protected, but answered"),
        ("crash", "odd_requests", "addNote failed"),
        ("code", "odd_requests", "the code 'blank', which is not among"),
        ("trespass", "trespasses.drafted", "This must be refused"),
    ],
)
def test_a_faulty_server_is_refused(tmp_path, fault, gate, said):
    assert said in measure(tmp_path, fault, [gate])[0].fault


ASTRAY = {"attempt": TRESPASS["attempt"] | {"body": {"noteId": 99}}}


@pytest.mark.parametrize(
    ("fault", "changes", "said"),
    [
        ("trespass", [ASTRAY], "note was tried only on records that"),
        ("none", [ASTRAY, {}], ""),
        ("telling", [{"hides": "Mine"}], "it answered 404, showing 'Mine'"),
        ("none", [{"hides": "{n}"}], ""),
    ],
    ids=["no such record", "beside a real one", "the refusal shows it", "the refusal repeats the request"],
)
def test_not_found_must_be_a_refusal(tmp_path, fault, changes, said):
    found = measure(tmp_path, fault, ["trespasses.drafted"], [TRESPASS | change for change in changes])[0].fault
    assert said in found if said else not found


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("type Note {", "type Note", "not well-formed"),
        ("due: Date } type Query", "due: Day } type Query", "Unknown type 'Day'"),
        ("scalar Date", "scalar Date scalar JSON", "The scalar JSON"),
        ("scalar Date", "scalar Date type Session { other: Int }", "#session already has"),
        ("type Query { note(noteId: Int!): Note! } type Mutation {", "type Mutation { note: Note!", "is a query in"),
        ("type Query {", "type Query { all: Int", "all needs `public`"),
        ('"unauthenticated", "invalid"', '"invalid"', "addNote is protected, but"),
        ('"id": 1, ', "", "'id' is a required property"),
        ("2027-01-31", "tomorrow", "does not fit"),
        ('{"noteId": 1}', '{"noteId": 1, "more": 2}', "'more' was unexpected"),
    ],
)
def test_a_faulty_draft_is_refused(old, new, said):
    assert draft_problems(FEATURE, NOTES, {"session": SESSION}, True) == []
    draft = json.loads(json.dumps(NOTES).replace(old, new))
    assert said in "\n".join(draft_problems(FEATURE, draft, {"session": SESSION}, True))


@pytest.mark.parametrize(("field", "said"), [("token", ""), ("tokn", "No test called signIn on the stub")])
def test_a_client_whose_request_graphql_refuses_has_not_called_the_operation(tmp_path, field, said):
    script = CLIENT.replace("QUERY", repr(f'mutation {{ signIn(input: {{name: "one"}}) {{ {field} }} }}'))
    commands = backend("none").commands | {"test": shlex.join([sys.executable, "-c", script])}
    origins = {"backend": backend("none"), "frontend": Origin("frontend", "", commands, {}, "")}
    for name in origins:
        (tmp_path / name).mkdir()
    feature = Feature("session", "", "", screens=(Screen("Sign in", ("signIn",), ("frontend",)),))
    scope = Scope(origins, SESSION, Promise(feature, {}, SESSION))
    [verdict] = run_job(Job(scope, tmp_path, (("client", "frontend"),), ""))
    assert verdict.fault.partition(" through")[0] == said


def test_a_draft_must_be_in_the_backends_format():
    assert "must be an OpenAPI" in draft_problems(FEATURE, NOTES, {}, False)[0]
    assert "must hold `graphql`" in draft_problems(FEATURE, join([]), {}, True)[0]


def test_a_client_may_choose_its_fields():
    field = serving(endpoints(NOTES), "POST", "/api/graphql", {"query": "{ __typename note(noteId: 1) { text } }"})
    answer = field.read(200, {"data": {"__typename": "Query", "note": {"text": "Milk"}}})
    assert (field.name, field.answer_misfit(answer)) == ("note", "")
    assert "required" in field.answer_misfit(answer, whole=True)


def test_the_engines_own_request_may_leave_out_an_argument_that_has_a_default():
    sdl = "type Query { notes(limit: Int! = 20): Int }"
    _, _, sent = endpoints({"graphql": sdl})[0].request("", {})
    assert graphql_sync(build_schema(sdl), sent["query"], {"notes": lambda _, limit: limit}).data == {"notes": 20}


@pytest.mark.parametrize("answer", [Answer(200, NOTE), Answer(404, {"code": "not_found", "message": "Gone"})])
def test_a_screens_answer_is_sent_as_a_server_would_send_it(answer):
    field = named(endpoints(NOTES), "note")
    sent = field.write(answer)
    read = field.read(sent.status, sent.body)
    assert (sent.status, read.status) == (200, answer.status)
    assert read.body.items() >= answer.body.items()
