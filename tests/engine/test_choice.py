"""Choosing agents, waiting out their limits, and reading their written reports. No client is started."""

import asyncio
import time
from pathlib import Path

import pytest

from hora.agents import patience
from hora.agents.choice import Choice
from hora.agents.order import Order, Reply, ServicePaused, Usage, WorkerFailed
from hora.agents.patience import PatientAgent
from hora.agents.replay import Recording
from hora.agents.written_report import obtain
from hora.base.errors import HoraError, Paused


def an_order(**more):
    return Order("k", "k", "implementer", "", "", "", {"required": ["summary"]}, Path(), Path(), **more)


class Limited:
    name, live = "limited", True

    def __init__(self, refusals, resets_in):
        self.refusals, self.resets_in, self.calls = refusals, resets_in, 0

    async def run(self, order):
        self.calls += 1
        if self.calls <= self.refusals:
            raise ServicePaused("Limit", Usage(10, 0.5), self.resets_in and time.time() + self.resets_in)
        return Reply({})


@pytest.fixture(autouse=True)
def no_margin(monkeypatch):
    monkeypatch.setattr(patience, "MARGIN_SECONDS", 0)


@pytest.mark.parametrize(("resets_in", "calls"), [(0.01, 4), (-100, 4), (7 * 3600, 1), (None, 1)])
def test_waiting_is_bounded_and_every_try_is_charged(resets_in, calls):
    agent, charged = Limited(99, resets_in), []
    with pytest.raises(Paused):
        asyncio.run(PatientAgent(agent, print).run(an_order(charge=charged.append)))
    assert (agent.calls, charged) == (calls, [Usage(10, 0.5)] * calls)


def test_other_orders_wait_for_the_same_reset():
    async def both(patient):
        return await asyncio.gather(patient.run(an_order()), timed(patient))

    async def timed(patient):
        started = time.time()
        await patient.run(an_order())
        return time.time() - started

    agent, told = Limited(1, 0.3), []
    _, waited = asyncio.run(both(PatientAgent(agent, told.append)))
    assert (agent.calls, len(told), waited > 0.1) == (3, 1, True)


@pytest.mark.parametrize(
    ("choice", "said"), [({"agent": "cursor"}, "no agent called"), ({"agents": {"reviewer": "editor"}}, "cannot be")]
)
def test_an_unknown_agent_is_refused(choice, said):
    with pytest.raises(HoraError, match=said):
        Choice(**choice)


@pytest.mark.parametrize(
    ("command", "said"), [((), "needs a command"), (["no-such-agent"], "not a program"), (["true"], "does not answer")]
)
def test_a_wrong_acp_command_is_found_by_the_probe(command, said):
    [(_, problem)] = Choice("acp", acp_command=command).logins()
    assert said in problem


def test_a_missing_recording_is_named(tmp_path):
    with pytest.raises(HoraError, match=r"no recording at .*1\.1\.0"):
        Choice("replay").build(Recording(tmp_path / "1.1.0"), list, print)


def test_a_replay_needs_no_login():
    assert list(Choice("replay", {"reviewer": "codex"}).logins()) == []


def reported(words):
    async def turn(_):
        return words

    return asyncio.run(obtain(an_order(), "", turn))


def test_a_report_is_found_among_prose():
    assert reported('I sent {"a": 1} and {x}.\n```json\n{"summary": {"b": "}"}}\n```\nBye') == {"summary": {"b": "}"}}


def test_a_part_of_a_broken_report_is_not_taken_for_it():
    with pytest.raises(WorkerFailed, match="without a report"):
        reported('{"need": {"summary": "inner"}, "cut": ')
