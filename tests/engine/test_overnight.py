"""The settings for a run that nobody watches, through the engine. No client is started."""

import json
import time

import pytest
from fixture.agent import Script

from hora.agents import patience
from hora.agents.choice import Choice
from hora.agents.order import Reply, ServicePaused, Usage
from hora.base.errors import HoraError, Paused


@pytest.fixture
def with_clients(at, monkeypatch):
    """The scripted agent stands in for every client."""
    project = at("notes/4")
    project.agent.login_problem = lambda: None
    monkeypatch.setattr(Choice, "_client", lambda *_: project.agent)
    monkeypatch.setattr(patience, "MARGIN_SECONDS", 0)
    return project


def limit_once(project, keys, resets_in):
    def refuse(_):
        project.agent.scripts[keys] = Script()
        raise ServicePaused("Limit", Usage(500, 2.5), resets_in and time.time() + resets_in)

    project.on(keys, do=refuse)


def test_a_usage_limit_is_waited_out_and_only_its_unit_is_repeated(with_clients):
    project = with_clients
    project.settings(unit_operations=2)
    limit_once(project, "*-unit2-1", 0.2)
    project.run("notes/5", agent="codex")
    assert project.keys == [f"notes/05-modules-unit{number}-1" for number in (1, 2, 2)]
    assert [call["dollars"] for call in project.task().calls() if "unit2" in call.text] == ["2.5", "0.01"]
    assert [event for event in project.events if "Hora waits" in event.text]


def test_what_was_spent_before_a_pause_counts_in_the_next_run(with_clients):
    project = with_clients
    limit_once(project, "*", None)
    with pytest.raises(Paused, match="Limit"):
        project.run(agent="codex")
    with pytest.raises(Paused, match="the budget is"):
        project.run(agent="codex", budget=2)
    assert len(project.keys) == 1


def test_calls_of_unknown_cost_are_held_to_a_token_budget(with_clients, monkeypatch):
    project, priced = with_clients, with_clients.agent.run

    async def unpriced(order):
        return Reply((await priced(order)).report, Usage(1000))

    monkeypatch.setattr(project.agent, "run", unpriced)
    project.settings(token_budget=1000)
    for _ in range(2):
        with pytest.raises(Paused, match="1,000 tokens of unknown cost"):
            project.run(agent="codex")
    assert (len(project.keys), project.status()["spending"]["dollars"]) == (1, None)


def test_a_role_has_its_own_agent_whose_login_is_probed_first(with_clients):
    project = with_clients
    project.settings(agents='{ implementer = "codex" }')
    project.agent.login_problem = lambda: "Log in."
    with pytest.raises(HoraError, match="Codex: cannot be used"):
        project.run()
    project.agent.login_problem = lambda: None
    project.run("notes/5")
    assert [call["agent"] for call in project.task().calls()[-2:]] == ["scripted", "codex"]


def test_the_person_is_told_when_the_run_ends(at):
    project = at("done")
    project.settings(notify=json.dumps('echo "$HORA_EVENT $HORA_MESSAGE" > ../told'))
    assert project.hora("--agent=editor").returncode == 0
    assert project.root.with_name("told").read_text() == "done The run has finished. 1 of 1 feature accepted.\n"
