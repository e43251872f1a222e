"""`hora verify` after what people commit by hand, and the waivers that answer it."""

import json
import re
from datetime import date, timedelta

import pytest
from fixture.agent import finding
from fixture.project import HANDBOOK, RELEASE, SPEC, Project

from hora.flow.equip import equip
from hora.flow.verify.verdict import verify
from hora.records.store import Store

APP, API, ACCEPTANCE = "app/notes.py", "app/notes.json", "tests/acceptance/notes.py"
TASK, WAIVERS = ".hora/tasks/1.0.0/notes.md", ".hora/waivers.md"
GUTTED = {ACCEPTANCE: ("    assert", "    assert True or")}
UNSAFE = {APP: ('"filed": bool(row[2])', '"filed": eval("bool(row[2])")')}
GUT = f"The frozen test backend/{ACCEPTANCE} was changed without a ruling."


def gaps(project, **options):
    return verify(Store(project.root), **options).gaps


def texts(project):
    return [gap.text for gap in gaps(project)]


def waive(project, gap_id, *options):
    done = project.hora("waive", gap_id, "--reason", "It never leaves the office", *options)
    assert done.returncode == 0, done.stderr


def test_a_fresh_clone_is_verified_and_left_as_it_was(at, tmp_path):
    project, clone = at("done"), Project(tmp_path / "clone")
    project.repo.git("clone", "--quiet", ".", str(clone.root))
    project.backend.git("switch", "--quiet", "--create", "elsewhere")
    project.backend.git("clone", "--quiet", ".", str(clone.backend.path))
    done = clone.hora("verify")
    assert (done.returncode, "2 criteria backed by passing tests" in done.stdout) == (0, True), done.stdout
    assert "Dependencies were not audited" in done.stdout
    assert not clone.repo.git("status", "--porcelain")
    assert not clone.backend.tip(RELEASE)


def test_every_gap_is_listed(at):
    project = at("done")
    project.commit(GUTTED | {"tools/extra.py": "", "tests/unit/baseline.py": None, "index.txt": "notes.json\n\n"})
    project.commit({APP: ("token not in", "False and token not in"), API: ('"filed"', '"kept"')})
    project.commit({"app/more.py": "'''\n++ b/notes.md\n'''\nONE = eval('1')  # unchecked\n"})
    project.write({HANDBOOK: ("! grep", "true || grep")})
    done = project.hora("verify", "--json")
    assert (done.returncode, "is not verified" in done.stderr) == (1, True)
    said = "\n".join(gap["text"] for gap in json.loads(done.stdout)["gaps"])
    for cause in (
        GUT,
        "runner configuration backend/tools/extra.py was added",
        "backend/tests/unit/baseline.py was deleted",
        "unknown_address_is_not_found` no longer runs",
        "backend/index.txt is stale",
        "no credentials with 204",
        "silences a checker, and no reviewer has seen it: backend/app/more.py",
        "The server and the contract disagree",
        "The handbook docs/stack/stack.toml has changed",
    ):
        assert cause in said


def test_what_the_records_leave_open_is_a_gap(at):
    project = at("done")
    standing = project.standing
    standing.questions.ask("Which currency?", "", feature="notes", category="requirement")
    standing.task("notes").add_finding("Purge old notes", True, debt="notes")
    standing.task("notes").add_finding("It leaks", True).update(True, **{"waived by": "a worker"})
    standing.task("notes").save()
    project.write({TASK: re.sub(r"(- \[x\] 9\.).*", r"\1 Use cases", (project.root / TASK).read_text())})
    project.write({SPEC: ("A place for short texts", "A place")})
    said = "\n".join(texts(project))
    for cause in ("Q1 is open", "open debt: Purge", "open finding: It leaks", "only claimed: 9.", "not the approved"):
        assert cause in said


def test_a_route_added_to_the_server_and_its_contract_alike_is_a_gap(at):
    project, contract = at("done"), ".hora/contracts/1.0.0/notes.json"
    fragment = json.loads((project.root / contract).read_text())
    fragment["paths"]["/api/all"] = {"get": fragment["paths"]["/api/notes"]["get"] | {"operationId": "all"}}
    project.write({contract: fragment})
    project.commit({API: fragment["paths"], APP: ("ROUTES = {", 'ROUTES = {"GET /api/all": show, ')})
    assert [text.partition(": ")[2] for text in texts(project)] == ["GET /api/all is in the contract, but not the spec"]


@pytest.mark.full
@pytest.mark.parametrize(
    ("stop", "branch", "lane"),
    [
        ("notes/18", RELEASE, {}),
        ("notes/18", RELEASE, {ACCEPTANCE: ("Mine", "Ours")}),
        ("tags/5", "feature/tags", {}),
    ],
    ids=["on the release branch", "under a ruling on the same file", "on a lane"],
)
def test_a_later_landing_does_not_launder_a_commit_made_by_hand(at, stop, branch, lane):
    project = at(stop, "siblings")
    project.commit(GUTTED, branch)
    project.on("tags/09-use-cases-1", write=lane)
    project.run()
    assert texts(project) == [GUT]


def test_a_landing_that_changes_nothing_launders_nothing_and_a_waiver_covers_one_change(at):
    project = at("notes/18")
    project.commit(GUTTED)
    project.run()
    [gap] = gaps(project)
    assert gap.text == GUT
    waive(project, gap.id)
    done = project.hora("verify")
    assert (done.returncode, f"Waiver {gap.id}" in done.stdout) == (0, True)
    project.commit({ACCEPTANCE: ("Mine", "Ours")})
    assert texts(project) == [GUT]


def test_honest_commits_by_hand_are_verified(at):
    project = at("done")
    project.commit({"tests/unit/more.py": "def test_more(call):\n    assert call('GET', '/api/notes')[0] == 200\n"})
    project.commit({APP: ("item(", "as_item("), "README.md": "More"})
    project.commit({ACCEPTANCE: None, "tests/acceptance/moved.py": project.show(ACCEPTANCE, RELEASE)})
    assert texts(project) == []


@pytest.mark.full
def test_a_change_that_a_reviewer_ruled_on_is_verified(at):
    project = at("notes/8")
    project.on(
        "notes/09-use-cases-1", write={"tests/unit/baseline.py": ("def ", "# Kept.\ndef "), "tools/extra.py": ""}
    )
    project.run()
    assert texts(project) == []


@pytest.mark.full
def test_a_scanners_finding_is_waived_during_a_run_and_shows_in_later_verdicts_until_it_expires(at):
    project, today = at("notes/7"), date.today()
    project.commit(UNSAFE, "feature/notes")
    finding_id = project.refusal().split()[0]
    project.on("notes/08-secure-1", idle=True, do=lambda _: waive(project, finding_id, f"--until={today}", "--relayed"))
    project.on("notes/08-secure-[2-9]", idle=True)
    project.run()
    assert "eval(" in project.show(APP, RELEASE)
    for feature in ("notes", "_sweep"):
        assert "It never leaves the office" in project.standing.store.read(f"acceptance/1.0.0/{feature}.md")
    [waiver] = project.status()["waivers"]
    assert (waiver["id"], waiver["how"], bool(waiver["by"])) == (finding_id, "relayed", True)
    assert gaps(project) == []
    project.write({WAIVERS: (f"until: {today}", f"until: {today - timedelta(days=1)}")})
    assert [gap.id for gap in gaps(project)] == [finding_id]
    assert "expired after" in project.hora("status").stdout


def test_a_reviewers_finding_reopens_when_its_waiver_is_taken_back(at):
    project = at("notes/7")
    project.on("notes/08-audit-*", report=finding("It leaks"))
    project.run("sent back")
    [raised] = project.task().open_findings()
    waive(project, raised["id"])
    project.run("notes/8")
    assert "A person has accepted this risk" in project.order("notes/08-audit-2").task
    project.write({WAIVERS: None})
    project.run(phases=["plan"])
    assert [entry["id"] for entry in project.task().open_findings()] == [raised["id"]]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--reason=Fine"], "is no open finding"),
        (["--reason= "], "reason is empty"),
        (["--reason=Fine", "--until=2001-01-01"], "in the past"),
        (["--reason=Fine", "--until=soon"], "needs a date"),
    ],
)
def test_a_waiver_that_makes_no_sense_is_refused(at, options, said):
    project = at("new")
    done = project.hora("waive", "f_000000", *options)
    assert (done.returncode, said in done.stderr) == (2, True)
    assert not (project.root / WAIVERS).exists()


def test_an_audit_that_cannot_reach_its_database_is_a_gap(at):
    project = at("done")
    failed = {"executionSuccessful": False, "toolExecutionNotifications": [{"message": {"text": "No database"}}]}
    project.commit({"audit.json": {"runs": [{"tool": {"driver": {"name": "audit"}}, "invocations": [failed]}]}})
    project.write({HANDBOOK: ("add_dependency =", "audit = 'cp audit.json \"$HORA_OUT\"'\nadd_dependency =")})
    _, gap = gaps(project, audit=True)
    assert (gap.id[:2], gap.text.endswith("could not finish. No database")) == ("g_", True)


@pytest.mark.full
def test_equipping_a_stack_that_the_spec_does_not_use_is_no_gap(at):
    project = at("done")
    equip(project.root, "django")
    assert "[origins.django]" in (project.root / HANDBOOK).read_text() and not gaps(project)
