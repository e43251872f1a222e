"""An adopted GraphQL backend on PostgreSQL, through a release, a hotfix and feedback. Workers are scripted."""

import json
import re
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from engine.test_adoption import approved
from engine.test_report import answer, said
from fixture.adopted import adopted, origin, spec
from fixture.honest import write
from fixture.hotfixing import hotfix, mark_of, record
from gates.test_graphql import NOTES, SESSION, TRESPASS

from hora.agents.order import Reply
from hora.base.errors import CheckFailed
from hora.flow.release import release
from hora.gates.api.documents import join
from hora.records.store import Store

SERVER = (Path(__file__).parents[1] / "gates/graphql_server.py").read_text()
SERVER = SERVER.replace('os.environ["FAULT"]', '"none"').replace("else:\n    HTTP", "elif sys.argv[1]:\n    HTTP")
ADD = """import sys, types
sys.argv = ["", ""]
import server
add = lambda text: server.add_note(types.SimpleNamespace(context="one"), {"text": text})["text"]
"""
USERS = [{"input": {"name": name}} for name in ("one", "two")]
FILES = {
    "server.py": SERVER,
    "tests/old.py": f"{ADD}def test_adds(): assert add('a')\n",
    "roles.json": {"sign_in": "signIn", "roles": {"writer": USERS}, "token": {"field": "token", "header": "X-Token"}},
}
RUN = f"{shlex.quote(sys.executable)} -B"
HANDBOOK = origin(
    "notes",
    kind="backend",
    more='graphql = "/api/graphql"\ndatabases = ["pack:postgresql"]\nmanifests = { roles = "roles.json" }',
    test=f'{RUN} "$HORA_TOOLS/run.py"',
    migrate='psql "${DATABASE_URL:?}" -v ON_ERROR_STOP=1 -c "create table if not exists notes (text text)"',
    serve=f"exec {RUN} server.py serve",
    export_contract=f"{RUN} server.py export",
)
FEATURE = """
## Notes
<!-- id: notes -->
<!-- built: backend -->

| schema | kind | caller |
|---|---|---|
| signIn | mutation | anyone |
| addNote | mutation | a writer |
| note | query | its writer |

### Acceptance criteria
<!-- acceptance -->

- a note keeps its text
"""


def scripted(project, fix):
    usual = project.agent

    async def run(order):
        key, files, report = order.key.partition("/")[2], {}, None
        ids = re.findall(r"(?m)^- `(ac_\w+)`", order.task)
        if "-contract-" in key:
            report = {"contract": join([SESSION, NOTES])}
        elif "-tests-" in key:
            files, report = {"tests/acceptance/kept.py": f"{ADD}def test_{ids[0]}(): assert add('a') == 'a'\n"}, {}
        elif "-breaks-" in key:
            report = {
                "breaks": [
                    {"id": ids[0], "path": "server.py", "find": '"due": None', "replace": '"text": "", "due": None'}
                ]
            }
        elif "-admit-" in key:
            report = {"features": ["notes"], "repositories": ["notes"], "authorisation": True}
        elif "-reproduce-" in key:
            test = f"{ADD}def test_{mark_of(order)}(): assert add(' a') == 'a'\n"
            files, report = {"tests/acceptance/trimmed.py": test}, {}
        elif order.role == "implementer":
            files, report = fix if "-fix-" in key else {}, {}
        if report is None:
            reply = await usual.run(order)
            return Reply(reply.report | ({"trespasses": [TRESPASS]} if "-audit-" in key else {}))
        write(order.folder, files)
        return Reply({"summary": "Done."} | report)

    project.agent = SimpleNamespace(name="scripted", live=False, scripts={}, run=run)


@pytest.mark.full
def test_it_is_released_mended_and_sent_back(tmp_path):
    project = approved(adopted(tmp_path, {"notes": FILES}, HANDBOOK), spec({"notes": "notes"}, FEATURE))
    scripted(project, fix := {"server.py": ("type Session { token", "type Session { more: Int, token")})
    project.run()
    assert answer(project) == "Yes" and "a linter is absent" in said(project)
    release(Store(project.root))

    with pytest.raises(CheckFailed, match=r"(?s)changes the contract.*signIn, response 200\.more"):
        hotfix(project)
    fix["server.py"] = ('"text": input["text"],', '"text": input["text"].strip(),')
    hotfix(project, "A note is trimmed")
    assert "1 trespass refused" in record(project).tick("4").text
    assert "to the release's" in record(project).tick("5").text
    assert answer(project) == "Released, but in doubt"
    assert "hora hotfix" in project.hora("feedback", "notes", "It is slow").stderr

    project.write({"specs/1.0.1/spec.md": FEATURE.replace("## Notes", "## Short notes")})
    project.approve()
    project.run()
    assert answer(project) == "Yes" and not record(project).debts()
    assert project.hora("feedback", "notes", "It is slow").returncode == 0
    assert answer(project) == "No"
    project.run()
    assert json.loads(project.hora("verify", "--json").stdout)["gaps"] == []


@pytest.mark.full
def test_backend_code_that_comes_after_8_is_audited_though_17_is_skipped(tmp_path):
    built = FEATURE.replace("built: backend", "built: frontend")
    project = approved(adopted(tmp_path, {"notes": FILES}, HANDBOOK), spec({"notes": "notes"}, built))
    scripted(project, {})
    project.run("notes/9")
    assert project.task().tick("8")["n/a"]
    project.commit({"more.py": "ONE = 1\n"}, "feature/notes", "notes")
    project.run("notes/18")
    assert "judged" in project.task().tick("8")["basis"]
