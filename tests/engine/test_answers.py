"""An answer that comes during a build takes effect promptly, and costs a round on the spec only if it may change it."""

import asyncio

import pytest
from fixture.agent import need
from fixture.project import Approver

from hora.base.errors import NeedsPerson
from hora.cli import deciding, running
from hora.flow import build
from hora.flow.decisions import decide
from hora.flow.interview.waiting import unheard
from hora.records.dialogue import Asked, Dialogue, Round
from hora.records.inbox import Decision, pending
from hora.records.store import Store

ASKING = need("decision", "How long may a text be?", options=["Any length", "80"], keep_spec=["Any length"])


def answering(at, monkeypatch, option):
    """#notes asks, and the person answers while a worker of #tags is half-way through."""
    monkeypatch.setattr(build, "INBOX_SECONDS", 0.02)
    project = at("notes/2", "siblings")

    async def answer():
        while not (asked := project.standing.questions.open()):
            await asyncio.sleep(0.02)
        decide(store := Store(project.root), Decision("Q1", option(asked[0].options), "A person", "typed"))
        while pending(store):
            await asyncio.sleep(0.02)

    project.on("notes/03-schemas-1", report=ASKING)
    project.on("tags/03-schemas-1", write={"app/paid.py": "PAID = 1"}, do=lambda _: asyncio.wait_for(answer(), 60))
    edited = project.standing.features["notes"].text.replace("for good.", "for good, and have up to 80 letters.")
    project.on("_project/spec-*", idle=True, report={"sections": [edited]})
    return project


def test_an_answer_reaches_the_spec_before_any_other_order_and_no_work_is_lost(at, monkeypatch):
    project = answering(at, monkeypatch, lambda options: options[1])
    project.person = Approver()
    project.run("notes/5")
    assert project.keys[project.keys.index("_project/spec-1.0.0-Q1-1-1") - 1].endswith("03-schemas-1")
    assert "up to 80 letters" in project.order("notes/03-schemas-2").task
    assert project.show("app/paid.py", "feature/tags")
    assert len(set(project.keys)) == len(project.keys)


@pytest.mark.full
def test_an_edit_that_nobody_approves_holds_only_its_own_feature(at, monkeypatch):
    project = answering(at, monkeypatch, lambda _: "Any length, but warn at 80")
    with pytest.raises(NeedsPerson, match="the spec edit for Q1"):
        project.run()
    assert project.keys.index("_project/spec-1.0.0-Q1-1-1") < project.keys.index("tags/05-modules-1")
    assert project.accepted() == ["tags"]
    assert "notes/03-schemas-2" not in project.keys


def test_an_option_that_keeps_the_spec_needs_no_round(at, monkeypatch):
    project = answering(at, monkeypatch, lambda options: options[0])
    project.run("notes/3")
    assert not [key for key in project.keys if key.startswith("_project/")]
    assert "answered: Any length (The spec stays as it is.)" in project.order("notes/03-schemas-2").task


def test_the_editor_is_told_only_what_leads_up_to_something_that_waits(tmp_path):
    dialogue = Dialogue(Store(tmp_path), "1.0.0")
    dialogue.rounds += [Round("6-security", "Old.", [Asked("I1", "?", answer="Yes")]), Round("7-review", "No faults.")]
    assert unheard(dialogue) == ""
    dialogue.answers = {key: Asked(key, "?", answer="Yes") for key in ("Q1", "Q2")}
    dialogue.rounds += [Round("Q1", "Nothing to change."), Round("Q2", "One thing more.", [Asked("I2", "?")])]
    assert unheard(dialogue) == "One thing more."


@pytest.mark.parametrize(("agent", "offered"), [("codex", True), ("acp", True), ("editor", False)])
def test_an_answer_at_a_terminal_offers_the_edit_with_any_client(tmp_path, monkeypatch, agent, offered):
    (tmp_path / ".hora").mkdir()
    (tmp_path / ".hora/settings.toml").write_text(f'agent = "{agent}"')
    runs = []
    monkeypatch.setattr(deciding, "prompt", lambda _: "")
    monkeypatch.setattr(running, "run", lambda _, phases, **__: runs.append(phases))
    deciding._offer_revision(Store(tmp_path))
    assert runs == [["spec"]] * offered
