"""Calls that look like evidence, and show nothing."""

from engine.test_bad_work import APP, CLEAR, LIVE, refused

ADD = 'call("POST", "/api/notes", {"text": "Mine"})'
REFUSED = '    assert call("POST", "/api/notes", {"text": " "})[0] == 422\n'


def test_a_use_case_whose_calls_were_all_refused_has_not_been_walked(at):
    script = {"write": {LIVE: ("(call):\n", f"(call):\n{REFUSED}    return\n")}}
    refused(at("notes/8"), "09-use-cases", "were all refused: POST /api/notes with 422", script)


def test_a_use_case_about_a_refusal_passes_beside_a_call_that_is_accepted(at):
    project = at("notes/8")
    project.on("notes/09-use-cases-1", write={LIVE: ("(call):\n", f"(call):\n{REFUSED}    return {ADD}\n")})
    project.run("notes/9")
    assert project.keys == ["notes/09-use-cases-1"]


def test_a_trespass_at_an_address_that_does_not_exist_shows_nothing(at):
    astray = CLEAR | {"attempt": CLEAR["attempt"] | {"path": "/api/note"}}
    refused(at("notes/7"), "08-audit", "has no operation at DELETE /api/note", {"report": {"trespasses": [astray]}})


def test_a_server_that_takes_any_token_does_not_pass(at):
    plant = ({APP: ('token not in ("writer1", "writer2")', "not token")}, "feature/notes")
    refused(at("notes/9"), "17-none", "credentials that the server never issued", {"plant": plant})


def test_editing_a_migration_that_has_landed_is_caught_on_the_releases_database(at):
    project = at("tags/17", "siblings")
    renamed = {"migrations/notes.sql": ("text, filed", "body, filed"), APP: ("select *", "select id, body, filed")}
    project.commit(renamed, "feature/tags")
    project.run("sent back")
    said = project.standing.store.read("acceptance/1.0.0/tags.md")
    assert "On the release branch's database" in said and "GET /api/notes answered 502" in said
