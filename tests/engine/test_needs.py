"""What follows when a worker or a reviewer cannot go on: questions, send-backs, rulings and caps."""

import asyncio

import pytest
from fixture.agent import finding, need
from fixture.project import RELEASE, Approver

from hora.base.errors import Paused

ACCEPTANCE, UNIT = "tests/acceptance/notes.py", "tests/unit/baseline.py"


def test_a_missing_field_at_9_goes_back_to_3(at):
    project = at("notes/8")
    project.on("notes/09-use-cases-1", idle=True, report=need("contract-change", "An item needs its `size`"))
    project.run("notes/18")
    assert project.keys[:4] == ["notes/09-use-cases-1", "notes/03-contract-1", "notes/03-schemas-2", "notes/06-tests-2"]
    assert '"size"' in project.standing.store.read("contracts/1.0.0/notes.json")
    assert '"size"' in project.show("app/notes.py", RELEASE)
    assert "notes/08-audit-2" in project.keys


def test_a_send_back_from_the_frontend_cancels_the_backends_order_in_flight(at):
    project, working = at("new", "app"), asyncio.Event()

    async def for_ever(_):
        project.on("notes/05-*")
        working.set()
        await asyncio.Event().wait()

    project.on("notes/05-*", write={"app/late.py": "LATE = 1"}, do=for_ever)
    project.on("notes/11-design-1", report=need("contract-change", "It needs `size`"), do=lambda _: working.wait())
    project.run("notes/5")
    assert project.keys.count("notes/05-modules-1") == 2
    assert '"size"' in project.show("app/notes.json")
    assert not project.show("app/late.py")


def test_a_missing_decision_parks_its_feature_and_no_other(at):
    project = at("notes/2", "siblings")
    project.on("notes/03-schemas-1", report=need("decision", "How long may a text be?", options=["80", "200"]))
    assert project.question().options == ["80", "200"]
    assert project.accepted() == ["tags"]
    waiting = project.hora("--agent=editor", module="fixture.driver")
    assert (waiting.returncode, "Q1" in waiting.stderr) == (3, True)
    assert project.status()["features"][0]["checkpoints"][2]["state"] == "blocked"
    project.answer("80 letters")
    edited = project.standing.features["notes"].text.replace("for good.", "for good, and have up to 80 letters.")
    project.on("_project/*", idle=True, report={"sections": [edited]})
    project.person = Approver()
    project.run("notes/18")
    assert "up to 80 letters" in project.order("notes/03-schemas-2").task


def test_a_dependency_is_added_by_the_engine_in_a_commit_of_its_own(at):
    project = at("notes/4")
    project.on("notes/05-modules-1", report=need("dependency", packages=["left; reboot"]))
    project.on("notes/05-modules-2", report=need("dependency", packages=["left-pad"]))
    installed = "def test_it(call):\n    assert open('vendor/packages.txt').read() == 'left-pad\\n'"
    project.on("notes/05-modules-3", write={"tests/unit/more.py": installed})
    project.run("notes/5")
    assert [entry["outcome"] for entry in project.task().history(step="5")] == ["failed", "asked", "passed"]
    log = project.backend.git("log", "-1", "--format=%s", "--name-only", "--grep=^Add", "feature/notes")
    assert log.split("\n\n") == ["Add left-pad", "packages.txt"]


@pytest.mark.parametrize("upheld", [True, False])
def test_a_disputed_test_changes_only_by_a_ruling(at, upheld):
    project = at("notes/5")
    project.on("notes/06-api-1", report=need("test-change"))
    project.on("*-amend", write={ACCEPTANCE: ("Mine", "Ours")})
    project.on("*-ruling", report={"upheld": upheld})
    project.run("notes/6")
    assert ("Ours" in project.show(ACCEPTANCE)) == bool(project.task().rulings()) == upheld
    assert ("notes/06-breaks-1" in project.keys) == upheld  # A changed test must be seen to fail again.


def test_moving_a_frozen_test_needs_no_ruling(at):
    project = at("notes/8")
    project.on("notes/09-*", write={ACCEPTANCE: None, "tests/acceptance/moved.py": project.show(ACCEPTANCE)})
    project.run("notes/18")
    assert project.keys == ["notes/09-use-cases-1", "notes/18-accept-1"]


def test_a_ruling_can_retire_an_accepted_test(at):
    project = at("notes/8")
    project.on("notes/09-use-cases-1", write={UNIT: None})
    project.on("*-ruling", report={"retired": ["test_an_unknown_address_is_not_found"]})
    project.run("notes/18")
    assert "unknown_address" not in project.standing.store.read("tests/backend.txt")


def test_units_work_side_by_side_and_each_file_has_one_author(at):
    project, both = at("notes/4"), asyncio.Barrier(2)
    project.settings(unit_operations=2)
    for number in (1, 2):
        files = {f"app/part{number}.py": "", "app/common.py": f"UNIT = {number}"}
        project.on(f"notes/05-modules-unit{number}-1", write=files, do=lambda _: both.wait())
    project.run("notes/5")
    assert "app/common.py was undone: another unit wrote it first" in project.order("notes/05-modules-2").task
    assert {"app/part1.py", "app/part2.py"} <= project.backend.files("feature/notes").keys()
    assert project.show("app/common.py") == "UNIT = 1"


def test_a_limit_repeats_only_the_unit_that_it_hit(at):
    project = at("notes/4")
    project.settings(unit_operations=2)
    project.on("*-unit2-1", error=Paused("Until noon"))
    with pytest.raises(Paused):
        project.run()
    project.on("*")
    project.run("notes/5")
    assert project.keys == [f"notes/05-modules-unit{number}-1" for number in (1, 2, 2)]


def test_a_finding_of_the_sweep_retakes_the_feature(at):
    project = at("notes/18")
    project.on("_sweep/18-sweep-1", report=finding("It leaks", feature="notes", checkpoint=8))
    project.on("notes/08-secure-1", write={"app/mended.py": "MENDED = True"})
    project.run("notes/8")
    assert project.show("app/mended.py", "retake/notes")
    assert not project.show("app/mended.py", RELEASE)
    project.run()
    assert project.show("app/mended.py", RELEASE)
    assert project.keys[-2:] == ["notes/18-accept-2", "_sweep/18-sweep-2"]
    assert project.accepted() == ["notes", "_sweep"]


def test_a_review_that_blames_a_sibling_waits_for_its_retake(at):
    project = at("tags/17", "siblings")
    project.on("tags/18-accept-1", report=finding("It leaks", feature="notes", checkpoint=9))
    project.run("tags/18")
    assert project.keys.index("notes/18-accept-2") < project.keys.index("tags/18-accept-2")


def test_backend_code_is_audited_even_in_a_feature_that_does_not_target_the_backend(at):
    project = at("done", "app")
    about = "## About\n<!-- id: about -->\n<!-- target: frontend -->\n<!-- depends: notes -->\n\n"
    criteria = "### Acceptance criteria\n<!-- acceptance -->\n\n- on screen, a text is kept\n\n"
    project.edit_spec("## Version", f"{about}{criteria}## Version")
    [item] = project.ids("about")
    test = project.frontend.git("show", f"{RELEASE}:tests/live/notes.py").replace(project.ids()[2], item)
    project.on("about/16-browser-tests-*", idle=True, write={"tests/live/about.py": test.split("\n\n\n")[0]})
    project.on("about/18-accept-1", report=finding("It is slow", checkpoint=6))
    project.on("about/06-api-1", idle=True, write={"app/more.py": ""})
    project.run("about/18")
    assert "about/08-audit-1" in project.keys


def test_the_attempt_cap_holds_across_restarts(at):
    project = at("notes/4")
    project.settings(attempts=2)
    project.on("notes/05-*", idle=True)
    project.run("failed")
    assert "failed 2 times" in project.question().title
    assert (project.question().category, len(project.keys)) == ("stuck", 2)
    project.answer()
    project.on("notes/05-modules-3")
    project.run("notes/5")


def test_the_send_back_cap_holds_across_restarts(at):
    project = at("notes/7")
    project.settings(send_backs=2)
    project.on("notes/08-audit-*", report=finding("It leaks"))
    project.run("sent back")
    project.run("sent back")
    assert "gone back 2 times" in project.question().title
    assert project.keys == ["notes/08-audit-1", "notes/08-secure-1", "notes/08-audit-2"]


def test_the_budget_holds_across_restarts(at):
    project = at("notes/4")
    with pytest.raises(Paused, match="budget"):
        project.run(budget=0.02)
    assert not project.keys


def test_a_reviewers_reading_of_the_spec_reaches_the_workers_and_blocks_nothing(at):
    project = at("new")
    project.on("notes/01-confirm-1", report=finding("Blank means only spaces too", "low"))
    project.run("notes/3")
    assert "Blank means only spaces too" in project.order("notes/03-schemas-1").task
    assert [entry.checked for entry in project.task().findings()] == [None]
    project.edit_spec("kept for good", "kept for ever")
    project.run("notes/1")
    assert not project.task().findings()


def test_a_feature_that_has_landed_is_changed_by_one_worker(at):
    project = at("notes/18")
    project.settings(unit_operations=2)
    project.edit_spec("kept for good", "kept for ever")
    project.run("notes/3")
    assert [key for key in project.keys if "03-schemas" in key] == ["notes/03-schemas-2"]
