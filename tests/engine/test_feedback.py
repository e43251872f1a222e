"""`hora feedback`, and `hora why`, which tells what came of it."""

import asyncio
import json
from unittest import mock

import pytest
from fixture import specs
from fixture.agent import need

from hora.base.errors import CheckFailed
from hora.flow import preview
from hora.flow import release as releasing
from hora.flow.verify import verdict
from hora.flow.verify.recorded import feedback_gaps
from hora.records.store import Store

WORDS = "The list <b>jumps</b> \x1b[31mabout"


def story(project, feature="notes"):
    return json.loads(project.hora("why", feature, "--json").stdout)


def unsettled(report):
    return report | {"items": [item | {"holds": not item["id"].startswith("f_")} for item in report["items"]]}


def test_a_finding_holds_the_feature_until_a_reviewer_finds_it_settled(at):
    project = at("done")
    assert "goes back to 6. Actual API" in project.hora("feedback", "#notes", WORDS).stdout
    assert (project.accepted(), project.open()) == ([], [6, 7, 8, 9, 16, 17, 18])
    with pytest.raises(CheckFailed, match="not accepted"):
        releasing.release(Store(project.root))
    project.on("notes/18-accept-2", report=unsettled)
    project.run()
    assert "The list <b>jumps</b> about" in project.order("notes/06-api-2").task
    assert "This is settled" in project.order("notes/18-accept-2").task
    assert ("notes/06-api-3" in project.keys, project.accepted()) == (True, ["notes", "_sweep"])
    [chapter] = story(project)["versions"]
    assert [(each["state"], bool(each["by"])) for each in chapter["findings"]] == [("settled", True)]
    assert [each["step"] for each in chapter["history"] if each["outcome"] == "sent back"] == ["person", "18"]
    told = project.hora("why", "notes").stdout
    assert (told.count("Back to 6. Actual API"), told.count("Landed on"), "\x1b" in told) == (2, 2, False)


@pytest.mark.full
def test_a_screen_goes_back_to_the_frontend(at):
    project = at("done", "app")
    project.hora("feedback", "notes", WORDS)
    assert project.open() == [15, 16, 17, 18]
    project.run()
    assert "jumps" in project.order("notes/15-ui-2").task
    assert [key for key in project.keys if key.startswith("notes/")] == ["notes/15-ui-2", "notes/18-accept-2"]
    assert project.accepted() == ["notes", "tags", "_sweep"]


@pytest.mark.parametrize(
    ("spec", "cleared", "stages"),
    [
        ("solo", [6, 7, 8, 9, 16, 17, 18], ["06-tests", "06-api", "08-audit", "18-accept"]),
        pytest.param("app", [15, 16, 17, 18], ["15-ui", "18-accept"], marks=pytest.mark.full),
    ],
)
def test_an_inherited_feature_keeps_the_evidence_that_is_not_cleared(at, spec, cleared, stages):
    project = at("done", spec)
    releasing.release(Store(project.root))
    project.write({"specs/1.1.0/spec.md": specs.feature("pins") + "\n"})
    project.approve()
    project.hora("feedback", "notes", WORDS)
    assert project.open() == cleared
    project.run()
    assert [key for key in project.keys if key.startswith("notes/")] == [f"notes/{stage}-1" for stage in stages]
    assert ("<screen-design>" in project.order(f"notes/{stages[0]}-1").task) == (spec == "app")
    assert not verdict.verify(Store(project.root)).gaps


def test_it_reaches_a_run_and_stops_the_review_in_flight(at):
    project = at("notes/17")

    async def object_and_wait(_):
        assert "run that holds the project" in project.hora("feedback", "notes", WORDS, "--about=security").stdout
        assert feedback_gaps(Store(project.root))
        del project.agent.scripts["notes/18-accept-1"]
        await asyncio.Event().wait()

    project.on("notes/18-accept-1", do=object_and_wait)
    project.run("notes/18")
    assert "jumps" in project.order("notes/08-secure-1").task
    assert [finding.checked for finding in project.task().findings()] == [True]


def test_feedback_during_a_release_stops_it(at):
    project = at("done")

    async def gates(*_, **__):
        project.hora("feedback", "notes", WORDS)
        return [], []

    with mock.patch.object(verdict, "measured_gaps", gates), pytest.raises(CheckFailed, match="Feedback is not taken"):
        releasing.release(Store(project.root))
    assert not project.backend.resolve("refs/tags/1.0.0")


@pytest.mark.parametrize("feature", [["notes"], []])
def test_a_wish_reaches_the_interview_as_a_revision(at, feature):
    project = at("done")
    assert "revision of 1.0.0" in project.hora("feedback", "--spec", *feature, "Notes get a date").stdout
    assert project.status()["revisions"] == ["Q1"]
    project.on("_project/*", idle=True)
    project.on("_project/*skills*")
    project.run(phases=["spec"])
    assert "Notes get a date" in project.agent.orders[-1].task
    assert not project.standing.questions.open()


def test_after_a_release_wishes_become_the_next_versions_request(at):
    project = at("done")
    project.write({".hora/acceptance/1.0.0/_release.md": "# Released\n"})
    assert "1.0.0 is released" in project.hora("feedback", "notes", WORDS).stderr
    for wish in (["notes", "Notes get a date"], ["Add a search"]):
        assert "specs/1.1.0/request/feedback.md" in project.hora("feedback", "--spec", *wish).stdout
    request = (project.root / "specs/1.1.0/request/feedback.md").read_text()
    assert "Notes get a date" in request and "Add a search" in request
    assert project.status()["interview"]
    assert preview._latest_built(Store(project.root)).version == "1.0.0"
    project.write({"specs/1.1.0/spec.md": "# The next version\n"})
    assert [each["state"] for each in story(project)["versions"]] == ["accepted", "unchanged"]


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["nots", "It is slow"], "Did you mean notes?"),
        (["notes", " "], "empty"),
        (["notes"], "Say what you dislike"),
        (["It is slow"], "Name the feature"),
        (["notes", "Ugly", "--about=screen"], "has no screen"),
    ],
)
def test_bad_feedback_changes_nothing(at, words, error):
    project = at("notes/2")
    refused = project.hora("feedback", *words)
    assert (refused.returncode, error in refused.stderr, project.task().findings()) == (2, True, [])


def test_why_tells_failures_questions_and_cost(at):
    project = at("notes/4")
    project.on("notes/05-modules-1", report={"pieces": []})
    project.on("notes/05-modules-2", report=need("environment", "The disk is full"))
    project.question()
    assert "waiting for you" in project.hora("why", "notes").stdout
    project.answer("I made room")
    told, [chapter] = project.hora("why", "notes").stdout, story(project)["versions"]
    for line in ("5 modules, attempt 1: The report's `pieces` is empty", "Q1. The disk is full", ": I made room"):
        assert line in told
    assert "3. DB and API schemas (measured)" in told and "Open: 5, 6" in told
    assert "3 schemas, attempt 1" not in told and "3 schemas, attempt 1" in project.hora("why", "notes", "--all").stdout
    assert chapter["spending"]["dollars"] == pytest.approx(0.01 * len(project.task().calls()))


def test_nothing_goes_back_before_it_is_planned(at):
    project = at("new")
    assert "not built yet" in project.hora("feedback", "notes", "It is slow").stderr
    assert not (project.root / ".hora/tasks").exists()
