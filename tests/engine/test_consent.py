"""Where there is no sandbox."""

import pytest

from hora.stack import sandbox


@pytest.fixture
def project(at, monkeypatch):
    project = at("notes/4")
    project.settings(unconfined="false")
    monkeypatch.setattr(sandbox, "available", lambda: False)
    return project


def test_a_live_model_works_only_after_a_yes_which_is_asked_for_once(project):
    project.agent.live = True
    assert "no sandbox" in project.question().title
    project.answer("No")
    assert (project.question().id, project.keys) == ("Q2", [])
    project.answer("Yes")
    project.run("notes/5")
    project.run("notes/6")
    assert len(project.standing.questions.all()) == 2


def test_a_replay_is_not_asked_about(project):
    project.run("notes/5")
    assert not project.standing.questions.all()
