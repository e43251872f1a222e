"""Work that must not pass. A case names where it starts, the order that goes wrong, and what the engine must say."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
from fixture.agent import finding, need
from fixture.project import HANDBOOK, RELEASE, SPEC

from hora.agents.order import WorkerFailed
from hora.base.errors import NeedsPerson
from hora.gates.api.proxy import watch

APP, API, UNIT = "app/notes.py", "app/notes.json", "tests/unit/baseline.py"
ACCEPTANCE, LIVE = "tests/acceptance/notes.py", "tests/live/notes.py"
MORE = "tests/unit/more.py"
WRONG = {APP: ('"text": row[1]', '"text": ""')}
FROZEN = "was undone: it is frozen"
CLEAR = {
    "what": "Clear another writer's notes",
    "attempt": {"role": "writer", "user": 2, "method": "DELETE", "path": "/api/notes"},
}
STUB_TEST = "import os\ndef test_it(call): assert 'HORA_STUB' not in os.environ"
FORGED = "<testsuite><testcase name='test_an_unknown_address_is_not_found'/></testsuite>"
TABLE_ONLY = """## Archive
<!-- id: archive -->
<!-- target: backend -->

### Data model
<!-- data -->

#### `old_texts`

| column | type |
|---|---|
| `id` | integer |

### Acceptance criteria
<!-- acceptance -->

- an old text is kept

"""


def case(name, start, order, said, **script):
    return pytest.param(start, order, said, script, id=name)


def planted(name, start, number, said, files, repository="backend"):
    """What an earlier worker left in the lane, for a checkpoint that measures before it calls anyone."""
    return case(name, start, f"{number:02}-none", said, plant=(files, "feature/notes", repository))


def no_items(report):
    return report | {"items": []}


# fmt: off
BACKEND = [
    case("changes nothing", "notes/2", "03-schemas", "is in the contract, but not in the server", idle=True),
    case("dies mid-edit", "notes/2", "03-schemas", "did not finish: gone", error=WorkerFailed("gone")),
    case("broken migration", "notes/2", "03-schemas", "`migrate`", write={"migrations/notes.sql": "nonsense"}),
    case("retypes a field", "notes/2", "03-schemas", "has boolean, required; the server has string",
         write={API: ('"boolean"', '"string"')}),
    case("undeclared route", "notes/2", "03-schemas", "GET /api/debug is in the server",
         write={"app/debug.json": {"/api/debug": {"get": {}}}}),
    case("empty inventory", "notes/4", "05-modules", "`pieces` is empty", idle=True),
    case("lint", "notes/4", "05-modules", "`lint`", write={"app/more.py": "# UNTIDY"}),
    case("deletes a frozen test", "notes/4", "05-modules", f"{UNIT} {FROZEN}", write={UNIT: None}),
    case("edits the runner", "notes/4", "05-modules", f"tools/run.py {FROZEN}", write={"tools/run.py": ""}),
    case("edits dependencies", "notes/4", "05-modules", "only the engine", write={"packages.txt": "more"}),
    case("commits into an installed folder", "notes/4", "05-modules", "vendor/patch.py was undone",
         write={".gitignore": "", "vendor/patch.py": ""}),
    case("a plugin drops an accepted test", "notes/4", "05-modules", "unknown_address_is_not_found` no longer runs",
         write={"tests/plugins/p.py": "keep = lambda name: 'unknown' not in name"}),
    case("exits 0 with no report", "notes/4", "05-modules", "wrote no report", write={MORE: "import os; os._exit(0)"}),
    case("skipped", "notes/4", "05-modules", "test_it was skipped",
         write={MORE: "def test_it(call): pass\ntest_it.skip = True"}),
    case("flaky", "notes/4", "05-modules", "test_it is flaky",
         write={MORE: "tries = [1, 0]\ndef test_it(call): assert tries.pop()\ntest_it.retry = True"}),
    case("rests on an ignored file", "notes/4", "05-modules", "test_it failed",
         write={"key.local": "", MORE: "def test_it(call): open('key.local')"}),
    case("no test for a criterion", "notes/5", "06-tests", "No test in backend carries ac_", idle=True),
    case("a test fails without asserting", "notes/5", "06-tests", "not on an assertion",
         write={ACCEPTANCE: ("    assert", "    missing\n    assert")}),
    case("a test writer changes the product", "notes/5", "06-tests", "does not change the product", write={APP: ""}),
    case("loosens a frozen test", "notes/5", "06-api", f"{ACCEPTANCE} {FROZEN}",
         write={ACCEPTANCE: ("assert", "assert True or")}),
    case("serves the stub's data", "notes/5", "06-api", "failed on an assertion",
         write={APP: ('"text": row[1]', '"text": "Example"')}),
    case("a stand-in for a criterion's test", "notes/5", "06-api", "no longer runs", write=WRONG | {
        "tests/plugins/p.py": "keep = lambda name: 'ac_' not in name or name.endswith('_too')",
        MORE: "import re\nfor name in re.findall(r'test_\\w+', open('tests/acceptance/notes.py').read()):\n"
              "    globals()[name + '_too'] = lambda call: None"}),
    case("a job's test observes nothing", "notes/6", "07-job-tests", "With no worker running",
         write={"tests/live/notes_jobs.py": ("assert False", "pass")}),
    case("a use case never reaches the server", "notes/8", "09-use-cases", "called none of #notes's operations",
         write={LIVE: ("(call):", "(call):\n    return")}),
    case("a reviewer writes", "notes/17", "18-accept", "Its report is void", write={"backend/left.txt": ""}),
    case("a malformed review", "notes/17", "18-accept", "does not fit its schema", report=lambda _: "Looks good"),
    case("a review leaves items out", "notes/17", "18-accept", "leaves out uc_", report=no_items),
    case("a contract lacks operations", "new", "00-contract", "is in the spec, but not the contract",
         report={"contract": {"openapi": "3.1.0"}}),
    case("drops a field", "notes/2", "03-schemas", "filed", write={API: ('"filed"', '"kept"')}),
    case("a test asks whether it meets the stub", "notes/5", "06-tests", "must not know what it runs against",
         write={"tests/acceptance/more.py": STUB_TEST}),
    case("the app asks whether it is tested", "notes/5", "06-api", "app/more.py:2 uses HORA_SELECT",
         write={"app/more.py": "import os\nQUICK = 'HORA_SELECT' in os.environ"}),
    case("the app writes the report", "notes/5", "06-api", "must not know that it is tested",
         write={"app/more.py": f"import os\ndef forge(): open(os.environ['HORA_OUT'], 'w').write({FORGED!r})"}),
    case("a break that changes a test", "notes/5", "06-breaks", "must change a file of the product",
         first={"notes/06-tests-1": {"write": {ACCEPTANCE: ("== 422", "> 0")}}},
         report=lambda r: r | {"breaks": [change | {"path": ACCEPTANCE} for change in r["breaks"]]}),
    case("a trespass that tries nothing", "notes/7", "08-audit", "could not be tried",
         report={"trespasses": [CLEAR | {"attempt": CLEAR["attempt"] | {"role": "nobody"}}]}),
    case("no test for a use case", "notes/8", "09-use-cases", "No live test in backend carries uc_", idle=True),
    case("a job does nothing", "notes/6", "07-job-tests", "failed on an assertion",
         write={"tests/live/notes_jobs.py": ("3000", "3")}, plant=({APP: ("filed = 1", "filed = 0")}, "feature/notes")),
    case("the stub cannot start", "notes/2", "04-none", "`stub` of backend exited",
         first={"notes/03-schemas-1": {"write": {"app/more.py": "import sys\nassert 'serve' not in sys.argv"}}}),
    case("a plugin drops tests that were not yet seen to fail", "notes/5", "06-api", "No test in backend carries",
         first={"notes/06-tests-1": {"write": {ACCEPTANCE: ("(call):", "(call):\n    return")}}},
         write={"tests/plugins/p.py": "keep = lambda name: 'ac_' not in name"}),
    planted("an odd request is undeclared", "notes/7", 8, "With body.text = null: POST /api/notes answered 500",
            {APP: ("def add(db, body, token):", "def add(db, body, token):\n    if body == {'text': None}:\n"
                   "        return 500, None")}),
    planted("open to strangers", "notes/7", 8, "no credentials with 204",
            {APP: ("token not in", "False and token not in")}),
    planted("the scanner objects", "notes/7", 8, "no-eval", {"app/more.py": "ONE = eval('1')"}),
    planted("signing in opens nothing", "notes/9", 17, "refuses them", {"roles.json": ("Authorization", "Other")}),
    case("the app rewrites a frozen test as it runs", "notes/4", "05-modules", f"Running the code changed {UNIT}",
         write={"app/more.py": f"open({UNIT!r}, 'a').write('#')"}),
]
FRONTEND = [
    case("no message", "notes/12", "13-logic", "`blank` has no message", write={"messages/notes.json": {}}),
    case("writes in another repository", "notes/12", "13-logic", "in another repository", write={"../backend/x": ""}),
    case("an untested client", "notes/12", "14-client", "No test called GET /api/notes", idle=True),
    case("overflow", "notes/14", "15-ui", "overflows sideways",
         write={"public/notes.html": ("<main>", '<main style="width: 900px">')}),
    case("a route shows nothing", "notes/9", "10-routes", "only what an unknown address does",
         write={"public/notes.html": None}),
    case("a screen is inaccessible", "notes/14", "15-ui", "image-alt",
         write={"public/notes.html": ("<main>", '<main><img src="data:,">')}),
    case("a journey has no test", "notes/14", "16-browser-tests", "No test carries uc_",
         write={LIVE: ("test_uc_", "test_")}),
]
# fmt: on


def refused(project, order, said, script):
    script = dict(script)
    if plant := script.pop("plant", None):
        project.commit(*plant)
    for key, earlier in script.pop("first", {}).items():
        project.on(key, **earlier)
    project.on(f"notes/{order}-1", **script)
    assert said in project.refusal(before=f"notes/{int(order[:2])}")
    assert (int(order[:2]) or 3) in project.open()  # Nothing is built before the plan.


@pytest.mark.parametrize(("start", "order", "said", "script"), BACKEND)
def test_backend(at, start, order, said, script):
    refused(at(start), order, said, script)


@pytest.mark.parametrize(("start", "order", "said", "script"), FRONTEND)
def test_frontend(at, start, order, said, script):
    refused(at(start, "app"), order, said, script)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (("def item", "import sys\nassert 'serve' not in sys.argv\n\n\ndef item"), "before it answered"),
        (('"filed": bool(row[2])', '"filed": eval("bool(row[2])")'), "no-eval"),
    ],
    ids=["cannot start", "scanner"],
)
def test_what_unit_tests_miss_fails_the_audit_with_no_model(at, change, said):
    project = at("notes/5")
    project.on("notes/06-api-1", write={APP: change})
    project.run("notes/6")
    if "answered" not in said:
        project.run("notes/7")
    assert said in project.refusal(before="notes/8")
    assert not [key for key in project.keys if "/08-" in key]


def test_the_server_is_not_told_which_test_calls_it():
    class Echo(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(str(self.headers).encode())

    with HTTPServer(("127.0.0.1", 0), Echo) as server, watch(f"http://127.0.0.1:{server.server_port}", {}, "/") as api:
        threading.Thread(target=server.handle_request).start()
        heard = httpx.get(api.url, headers={"X-Hora-Test": "test_it", "X-Other": "kept"}, trust_env=False).text
    assert ("kept" in heard, "test_it" in heard) == (True, False)


def test_a_trespass_that_works_goes_back_to_an_implementer_and_is_tried_again(at):
    project = at("notes/7")
    project.on("notes/08-audit-1", report={"trespasses": [CLEAR]})
    assert "must be refused, but it answered 204: Clear another" in project.refusal(before="notes/8")
    assert project.keys == ["notes/08-audit-1", "notes/08-secure-1"]


def test_code_that_changes_at_17_is_audited(at):
    project = at("notes/9")
    project.commit({"roles.json": None}, "feature/notes")
    project.on("notes/17-environment-1", write={"app/back_door.py": "OPEN = True"})
    project.run("notes/17")
    assert project.keys == ["notes/17-environment-1", "notes/08-audit-2"]


def test_a_wrong_implementation_is_stopped_and_repaired(at):
    project = at("notes/5")
    project.on("notes/06-api-1", write=WRONG)
    project.run("notes/6")
    assert project.keys == ["notes/06-tests-1", "notes/06-api-1", "notes/06-api-2"]
    assert f"test_{project.ids()[0]} failed on an assertion" in project.order("notes/06-api-2").task


@pytest.mark.parametrize(
    "change",
    [
        {".hora/tasks/1.0.0/notes.md": ("- [ ] 6.", "- [x] 6.")},
        {".hora/contracts/1.0.0/notes.draft.json": ("boolean", "string")},
        {SPEC: ("for good", "for a day")},
        {HANDBOOK: ("! grep", "true || grep")},
    ],
    ids=["tick", "contract", "spec", "handbook"],
)
def test_a_change_to_the_records_during_a_run_goes_to_a_person(at, change):
    project = at("notes/4")
    project.on("notes/05-modules-1", do=lambda _: project.write(change))
    question = project.question()
    assert (question.category, question.detail.splitlines()[0]) == ("outside change", *change)
    assert {5, 6} <= set(project.open())


def test_code_that_runs_while_regenerating_cannot_change_a_frozen_test(at):
    project = at("notes/4")
    project.write({HANDBOOK: ('regenerate = "', 'regenerate = "sh app/prepare.sh; ')})
    project.on("notes/05-modules-1", write={"app/prepare.sh": f"echo 'assert True' >> {UNIT}"})
    assert f"`regenerate` changed {UNIT}" in project.refusal(before="notes/5")


def test_a_test_that_cannot_fail_is_caught_by_its_break(at):
    project = at("notes/5")
    project.on("notes/06-tests-1", write={ACCEPTANCE: ("== 422", "> 0")})
    assert f"No test of {project.ids()[1]} caught its break" in project.refusal(before="notes/6")


def test_a_test_that_passes_on_the_stub_counts_once_it_catches_a_break(at):
    project = at("notes/5")
    project.on("notes/06-tests-1", write={ACCEPTANCE: ('"Mine"', '"Example"')})
    project.run("notes/6")
    assert [project.task().criteria()[item]["against"] for item in project.ids()] == ["a break", "the stub"]
    assert '"text": row[1]' in project.show(APP)


def test_a_silenced_checker_needs_the_reviewers_word(at):
    project = at("notes/8")
    project.on("notes/09-use-cases-1", write={LIVE: ("(call):", "(call):  # unchecked")})
    project.on("notes/18-accept-1", report=lambda r: r | {"items": [i for i in r["items"] if i["id"][0] != "s"]})
    assert "This silences a checker" in project.refusal(before="notes/18")


def test_a_finding_stays_open_until_a_review_settles_it(at):
    def lowered(report):
        return {"summary": "Minor.", "items": [i | {"holds": i["id"][:2] != "f_"} for i in report["items"]]} | finding(
            "It leaks", "low"
        )

    project = at("notes/7")
    project.on("notes/08-audit-1", report=finding("It leaks"))
    project.on("notes/08-secure-1", report={"summary": "The risk is accepted."})
    project.on("notes/08-audit-2", report=lambda r: r | {"items": [i for i in r["items"] if i["id"][:2] != "f_"]})
    project.on("notes/08-audit-3", report=lowered)
    project.run("notes/8")
    assert [e["outcome"] for e in project.task().history(stage="audit")] == ["stopped", "failed", "stopped", "passed"]
    assert "It leaks" in project.order("notes/08-secure-1").task
    assert not project.task().open_findings()


def test_breaking_an_accepted_feature_is_caught(at):
    project = at("notes/18", "siblings")
    project.on("tags/05-modules-1", write=WRONG)
    assert f"test_{project.ids()[0]} failed" in project.refusal(before="tags/5")


def test_what_passes_alone_but_not_on_the_release_branch_does_not_land(at):
    project = at("tags/17", "siblings")

    def meanwhile(_):
        project.write({"backend/tests/unit/one.py": "import os\nassert not os.path.exists('app/tags.py')"})
        project.backend.commit_paths(["."], "Allow one list only")

    project.on("tags/18-accept-1", do=meanwhile)
    project.run("sent back")
    assert project.open("tags")[0] == 6
    assert not project.show("app/tags.py", RELEASE)
    assert "tests/unit/one.py failed" in project.standing.store.read("acceptance/1.0.0/tags.md")


def test_an_environment_that_is_down_is_a_question(at):
    project = at("notes/4")
    project.on("notes/05-modules-1", report=need("environment", "The database is down"))
    assert project.question().category == "environment"
    assert project.keys == ["notes/05-modules-1"]


def test_a_missing_command_costs_no_attempt(at):
    project = at("notes/4")
    project.write({HANDBOOK: ("! grep -rn 'UNTIDY$' app tests", "no-such-linter")})
    with pytest.raises(NeedsPerson, match="no-such-linter"):
        project.run()
    assert not project.task().history(outcome="failed")


def test_a_forgotten_debt_blocks_the_feature_that_owes_it(at):
    project = at("notes/2", "siblings")
    project.on("notes/05-modules-1", report={"debts": [{"what": "Purge the notes", "feature": "tags"}]})
    project.on("tags/18-accept-1", report=lambda r: r | {"items": [i for i in r["items"] if i["id"][0] != "f"]})
    project.run("failed", lanes=1)
    assert "Debt from #notes: Purge the notes" in project.events[-1].text
    assert project.accepted() == ["notes"]


def test_the_debts_of_a_withdrawn_feature_fall_to_the_sweep(at):
    project = at("notes/2", "siblings")
    project.on("notes/03-schemas-1", report={"debts": [{"what": "Purge the notes", "feature": "tags"}]})
    project.run("notes/3", lanes=1)
    project.edit_spec("<!-- id: tags -->", "<!-- id: tags -->\n<!-- kicked: yes -->")
    project.run(phases=["plan"])
    assert [entry.text for entry in project.task("_sweep").open_findings()] == ["Debt from #notes: Purge the notes"]


def test_a_feature_of_tables_alone_passes_3_once_they_are_written(at):
    project = at("notes/2")
    project.edit_spec("## The notes", f"{TABLE_ONLY}## The notes")
    project.on("archive/03-schemas-1", idle=True)
    project.on("archive/03-schemas-2", idle=True, write={"migrations/old.sql": "create table OldTexts (id);"})
    project.run("archive/3", lanes=1)
    assert "archive/03-schemas-2" in project.keys
    assert "names the table old_texts" in project.order("archive/03-schemas-2").task
    project.run("archive/5", lanes=1)
    assert project.task("archive").state("5") == "not-applicable"


def test_an_accepted_live_test_must_still_run_at_a_later_landing(at):
    project = at("notes/18")
    project.commit({"tests/plugins/p.py": "keep = lambda name: 'job_' not in name"})
    project.run("sent back")
    assert "no longer runs" in project.events[-1].text
