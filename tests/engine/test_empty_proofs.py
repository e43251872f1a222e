"""Calls that look like evidence, and show nothing."""

from engine.test_bad_work import LIVE, refused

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
