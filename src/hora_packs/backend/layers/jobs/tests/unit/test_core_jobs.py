from datetime import timedelta

import pytest
from sqlalchemy import delete

from app.core import jobs, scheduling
from app.core.models import QueuedJob
from app.core.models_seeds import LoadedSeed


@pytest.fixture(autouse=True)
def sample_job(db, monkeypatch):
    monkeypatch.setattr(scheduling, "definitions", {})
    db.execute(delete(QueuedJob))
    db.commit()

    @jobs.job("note", attempts=2)
    def note(db, name, fail=False):
        db.add(LoadedSeed(name=name))
        db.flush()
        if fail:
            raise OSError("down")


def test_a_job_with_a_key_runs_once(db, drain_jobs):
    for _ in range(2):
        jobs.enqueue(db, "note", {"name": "a"}, key="a")
    assert [drain_jobs(), drain_jobs()] == [1, 0]
    assert db.get(LoadedSeed, "a")


def test_a_job_is_rolled_back_with_its_transaction(db, drain_jobs):
    jobs.enqueue(db, "note", {"name": "a"})
    db.rollback()
    assert drain_jobs() == 0


def test_a_failing_job_is_retried_later_and_then_given_up(db, clock, drain_jobs):
    queued = jobs.enqueue(db, "note", {"name": "a", "fail": True})
    assert drain_jobs(reraise=False) == 1
    clock.advance(minutes=1)
    assert drain_jobs(reraise=False) == 1
    assert (queued.state, queued.attempts) == ("failed", 2)
    assert db.get(LoadedSeed, "a") is None


def test_a_claimed_job_is_left_alone_until_its_lease_ends(db, clock, drain_jobs):
    ran = []

    @jobs.job("dies")
    def dies(db):
        ran.append(jobs.run_next())
        if len(ran) == 1:
            raise SystemExit

    jobs.enqueue(db, "dies")
    with pytest.raises(SystemExit):
        drain_jobs()
    assert drain_jobs() == 0
    clock.advance(seconds=scheduling.LEASE.total_seconds())
    assert drain_jobs() == 1
    assert ran == [False, False]


def test_a_periodic_job_runs_once_a_period(clock, drain_jobs):
    jobs.job("daily", every=timedelta(days=1))(lambda db: None)
    for _ in range(2):
        jobs.schedule({})
        jobs.schedule({})
        assert drain_jobs() == 1
        clock.advance(days=1)


def test_old_jobs_are_deleted_unless_their_key_must_be_remembered(db, clock, drain_jobs):
    jobs.job("tick", every=timedelta(days=30))(lambda db: None)
    jobs.enqueue(db, "tick", key="once")
    for _ in range(3):
        jobs.enqueue(db, "tick")
        db.commit()
        jobs.schedule({})
        drain_jobs()
        clock.advance(days=30)
    assert db.query(QueuedJob).count() == 3
    assert jobs.enqueue(db, "tick", key="once").state == "done"
