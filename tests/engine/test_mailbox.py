"""Editors that close, workers that never return, and shells that time out."""

import asyncio
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from hora.agents import editor, mailbox
from hora.agents.editor import EditorAgent
from hora.agents.mailbox import Mailbox
from hora.agents.order import Order, Usage, WorkerFailed
from hora.base.errors import HoraError, Paused
from hora.flow import relay
from hora.flow.init import init
from hora.records.store import Busy, Store

ENGINE = os.getpid()


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


@pytest.fixture
def box(store):
    return Mailbox(store.cache / "mailbox")


@pytest.fixture
def order(box, tmp_path):
    order = Order("notes/06-api-1", "notes.06-api-1.abc", "implementer", "API", "", "", {}, tmp_path, tmp_path)
    box.offer(order)
    (tmp_path / "report.json").write_text("{}")
    return order


def test_of_calls_at_the_same_time_one_leases_and_one_submits(box, order):
    with ThreadPoolExecutor(8) as pool:
        [leased] = [each for orders in pool.map(box.lease, [ENGINE] * 8) for each in orders]
        submits = [pool.submit(box.submit, leased["lease"], Usage()) for _ in range(8)]
    refusals = [str(submit.exception()) for submit in submits if submit.exception()]
    assert len(refusals) == 7 and all("submitted already" in refusal for refusal in refusals)


def test_an_order_whose_workers_never_return_fails_its_attempt(box, order, monkeypatch):
    [first] = box.lease(ENGINE)
    monkeypatch.setattr(mailbox, "LEASE_SECONDS", -1)
    [second] = box.lease(ENGINE)
    with pytest.raises(HoraError, match="stale"):
        box.submit(first["lease"], Usage())
    assert (second["order"], box.lease(ENGINE)) == (first["order"], [])
    with pytest.raises(WorkerFailed, match="did not return"):
        asyncio.run(EditorAgent(box).run(order))


def test_a_lease_that_the_editor_never_heard_of_is_shown_again(store, box, order, monkeypatch):
    monkeypatch.setattr(relay, "WAIT_SECONDS", 0.3)
    with store.locked():
        lost = box.lease(ENGINE)
        said = relay.next_for_editor(store, [], again=False)
    assert (said["state"], said["out"]) == ("wait", lost)


def test_the_engine_gives_up_on_a_closed_editor(box, order, monkeypatch):
    monkeypatch.setattr(editor, "PATIENCE_SECONDS", 0.1)
    with pytest.raises(Paused, match="silent"):
        asyncio.run(EditorAgent(box).run(order))
    assert len(box.lease(ENGINE)) == 1


def test_word_left_for_a_closed_editor_does_not_stop_the_next(at):
    project = at("done")
    project.write({".hora/cache/mailbox/ended.json": {"exit": 4, "message": "The editor has been silent."}})
    said = json.loads(project.hora("next", "--again").stdout)
    assert (said["state"], Store(project.root).holder()) == ("done", 0)


def test_a_second_engine_leaves_no_word(store, box, monkeypatch):
    monkeypatch.setenv("HORA_RELAY", "1")
    with store.locked(), pytest.raises(Busy), relay.reporting_end(store, "Done."), store.locked():
        pass
    assert not (box.path / "ended.json").exists()


def test_init_puts_the_skill_where_each_editor_looks(tmp_path):
    init(tmp_path)
    places = [f"{folder}/skills/hora/SKILL.md" for folder in (".claude", ".agents")]
    assert set(places) <= Store(tmp_path).repo.files("HEAD").keys()
    assert all("hora next" in (tmp_path / place).read_text() for place in places)
