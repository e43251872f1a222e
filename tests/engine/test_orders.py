"""What an order says, and to whom."""

from dataclasses import replace

import pytest
from fixture.agent import finding
from fixture.honest import write
from fixture.project import RELEASE
from fixture.specs import feature

from hora.flow.prompting import render
from hora.report.page import write_report
from hora.stack.handbook import load_handbook


def debt(what, owed_by, **more):
    return {"what": what, "feature": owed_by, **more}


def test_a_debt_goes_only_to_its_own_side_and_is_not_asked_for_twice(at):
    project = at("new", "app")
    project.edit_spec("## Version", f"{feature('pins', depends='tags')}\n\n## Version")
    debts = [debt("Hash it", "notes"), debt("Show it", "notes", side="frontend"), debt("Pin it", "pins")]
    project.on("notes/03-schemas-1", report={"debts": debts})
    project.run("notes/5")
    backend, frontend = (project.order(f"notes/{key}-1").task for key in ("05-modules", "10-routes"))
    assert ("Hash it" in backend, "Show it" in backend) == (True, False)
    assert ("Hash it" in frontend, "Show it" in frontend) == (False, True)
    assert "- #pins: Pin it" in backend.partition("do not report them again")[2]


def test_a_choice_that_the_spec_left_open_reaches_the_person_and_later_workers_and_blocks_nothing(at):
    def chose(text):
        return {"assumptions": [{"about": "Page size", "chosen": text}]}

    project = at("notes/4")
    project.on("notes/05-modules-1", report=chose("20 items"))
    project.on("notes/06-api-1", report=chose("50 <b>items</b>"))
    project.run("notes/6")
    assert project.keys == ["notes/05-modules-1", "notes/06-tests-1", "notes/06-api-1"]
    assert "- Page size: 20 items" in project.order("notes/06-tests-1").task
    assert project.status()["features"][0]["assumptions"] == ["Page size: 50 <b>items</b>"]
    assert "#notes  Page size: 50 <b>items</b>" in project.hora("status").stdout
    assert "Page size: 50 <b>items</b>" in project.hora("why", "notes").stdout
    page = write_report(project.standing.store).read_text()
    assert "Page size: 50 &lt;b&gt;items" in page.partition("Where the spec was silent")[2]
    assert not project.task().open_findings()


def test_a_finished_project_matches_no_skills_until_there_is_work(at):
    project = at("done")
    write(project.root, {".claude/skills/new/SKILL.md": "---\nname: new\ndescription: Anything.\n---\nBe brief.\n"})
    project.run()
    assert not project.keys
    project.commit({"app/more.py": ""}, RELEASE)
    project.run()
    assert project.keys[0] == "_project/skills-building-1"


@pytest.mark.full
def test_a_test_writer_hears_of_the_real_operations_only_once_they_are_built(at):
    project = at("notes/5")
    project.on("notes/08-audit-1", report=finding("It leaks", checkpoint=6))
    project.run("notes/9")
    told = ["check next" in project.order(f"notes/06-tests-{number}").task for number in (1, 2)]
    assert told == [False, True]
    assert "An earlier version" not in project.order("notes/06-tests-2").task
    hears = {order.role: "silence it on that line" in order.standing for order in project.agent.orders}
    assert hears == {"test-writer": True, "implementer": True, "reviewer": False}


@pytest.mark.full
def test_a_walk_names_the_screens_of_the_feature_and_its_dependencies(at):
    project = at("new", "app")
    project.run("tags/2")
    assert "The screens are called: List of notes." in project.order("tags/02-walk-1").task


@pytest.mark.parametrize("name", ["plain", "static"])
@pytest.mark.parametrize("lacking", [True, False])
def test_only_an_adopted_frontend_hears_what_stands_in_for_a_stub_and_browser_tests(at, name, lacking):
    origin = load_handbook(at("new").root).origins[name]
    commands = {key: text for key, text in origin.commands.items() if key != "live_test" or not lacking}
    values = dict.fromkeys(("writes", "mends", "plain", "twins", "skills", "guides", "shared"), ())
    origin = replace(origin, commands=commands, source="adopted:app")
    told = render("standing", **values, role="test-writer", origin=origin, stubless=lacking, handbook="Ours.")
    assert ("has no browser tests" in told) == ("has no stub" in told) == (lacking and name == "static")
