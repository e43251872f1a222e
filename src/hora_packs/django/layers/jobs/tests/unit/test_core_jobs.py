from datetime import timedelta

import pytest

from app.core import jobs, scheduling
from app.core.jobs import QueuedJob
from app.core.models import LoadedSeed


@pytest.fixture(autouse=True)
def empty_queue(database, monkeypatch):
    monkeypatch.setattr(scheduling, "definitions", {})
    QueuedJob.objects.all().delete()


def test_a_job_with_a_key_runs_once_and_when_it_is_due(clock, drain_jobs):
    seen = []
    jobs.job("note")(lambda number: seen.append(number))
    for number in (1, 2):
        jobs.enqueue("note", {"number": number}, key="same", run_at=clock.now() + timedelta(hours=1))

    assert drain_jobs() == 0
    clock.advance(hours=1)
    drain_jobs()

    assert seen == [1]


def test_a_failing_job_is_rolled_back_retried_and_given_up(clock, drain_jobs):
    @jobs.job("fail", attempts=2)
    def fail():
        LoadedSeed.objects.create(name="written")
        raise ValueError("private words")

    queued = jobs.enqueue("fail")
    for ran in (1, 1, 0):
        assert drain_jobs(reraise=False) == ran
        clock.advance(hours=1)

    queued.refresh_from_db()
    assert (queued.state, queued.error) == ("failed", "ValueError")
    assert not LoadedSeed.objects.filter(name="written").exists()


def test_a_periodic_job_runs_once_in_each_period(clock, drain_jobs):
    jobs.job("tick", every=timedelta(days=1))(lambda: None)

    for _ in range(2):
        jobs.schedule({})
        jobs.schedule({})
        assert drain_jobs() == 1
        clock.advance(days=1)


def test_old_jobs_are_deleted_unless_their_key_must_be_remembered(clock, drain_jobs):
    jobs.job("tick", every=timedelta(days=30))(lambda: None)
    jobs.enqueue("tick", key="once")
    for _ in range(3):
        jobs.enqueue("tick")
        jobs.schedule({})
        drain_jobs()
        clock.advance(days=30)

    assert QueuedJob.objects.count() == 3
    assert jobs.enqueue("tick", key="once").state == "done"
