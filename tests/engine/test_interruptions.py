"""A run may end at any moment. The next one goes on, and pays for nothing that had been answered."""

import asyncio
import os
import signal
from collections import Counter

import pytest
from fixture.project import RELEASE

from hora.gates.lab import _execute


def drive(project, stop=""):
    log = project.root.with_name("orders")
    log.touch()
    return project.hora("--agent=editor", "--lanes=1", module="fixture.driver", STOP=stop, ORDERS=str(log))


def orders(project):
    return Counter(project.root.with_name("orders").read_text().split())


def finish(project, *, repeated=()):
    done = drive(project)
    assert done.returncode == 0, done.stderr
    assert project.accepted() == list(project.standing.features)
    assert not project.repo.git("status", "--porcelain")
    assert not project.backend.tip("feature/notes")
    assert project.standing.store.read("acceptance/1.0.0/notes.md").count("## Run") == 1
    again = {key for key, times in orders(project).items() if times > 1 or not key.endswith("-1")}
    assert again <= set(repeated)


@pytest.mark.parametrize(
    ("name", "code"), [("SIGKILL", -signal.SIGKILL), pytest.param("SIGINT", 130, marks=pytest.mark.full)]
)
def test_at_every_checkpoint(at, name, code):
    project = at("new", "app")
    for number in range(1, 19):
        assert drive(project, f"{name} event notes/{number}").returncode == code
        assert project.task().state(str(number)) == "passed"
    finish(project)


def test_interrupted_while_a_worker_works(at):
    project = at("notes/8")
    stopped = drive(project, "SIGINT order notes/09-*")
    assert (stopped.returncode, project.open()[0]) == (130, 9)
    assert drive(project, "SIGKILL order notes/18-*").returncode == -signal.SIGKILL
    finish(project, repeated=["notes/18-accept-1"])
    calls = [call.text for call in project.task().calls()]
    assert len(calls) == len(set(calls))


@pytest.mark.parametrize("turns", range(1, 7))
def test_a_command_that_is_cancelled_as_it_starts_ends(tmp_path, turns):
    async def cancel():
        command = ["sh", "-c", "exec 3<&0; cat <&3 & wait"]
        task = asyncio.create_task(_execute(command, tmp_path, os.environ, tmp_path / "log", 600, b"job"))
        for _ in range(turns):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task], timeout=60)
        return task.cancelled()

    assert asyncio.run(cancel())


def test_killed_at_each_step_of_taking_work_in(at):
    project = at("notes/8")
    moments = ["write notes.md", "git backend update-ref *", "write notes.md", "git project add *"]
    for moment in moments:
        assert drive(project, f"SIGKILL {moment}").returncode == -signal.SIGKILL
    finish(project)


def test_killed_between_two_repositories_of_a_landing(at):
    project = at("notes/17", "app")
    assert drive(project, "SIGKILL git backend merge --ff-only *").returncode == -signal.SIGKILL
    assert project.show("app/notes.py", RELEASE)
    assert "public/notes.html" not in project.frontend.files(RELEASE)
    assert not project.accepted()
    project.run(phases=["plan"])
    assert (project.accepted(), project.keys) == (["notes"], [])
    assert project.frontend.tip(RELEASE)[:12] in project.task().tick("18")["commits"]


def test_a_landing_cut_short_is_tested_again_if_a_branch_has_moved(at):
    project = at("notes/17", "app")
    drive(project, "SIGKILL git backend merge --ff-only *")
    project.write({"frontend/README.md": "Mine"})
    project.frontend.commit_paths(["."], "Say more")
    project.run("notes/18", lanes=1)
    assert {"README.md", "public/notes.html"} <= project.frontend.files(RELEASE).keys()
    assert project.frontend.tip(RELEASE)[:12] in project.task().tick("18")["commits"]


def test_killed_at_each_record_of_a_landing(at):
    project = at("notes/17")
    for name in ("landing.json", "notes.json", "backend.txt", "notes.md", "landing.json"):
        assert drive(project, f"SIGKILL write {name}").returncode == -signal.SIGKILL
    finish(project)


@pytest.mark.full
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
@pytest.mark.parametrize("stride", [83, 101, 127])
def test_again_and_again_at_arbitrary_moments(at, name, stride):
    project, runs = at("new"), 0
    while (ended := drive(project, f"{name} any {stride + runs * 7}")).returncode:
        assert ended.returncode in (130, -signal.SIGKILL), ended.stderr
        runs += 1
        passed = {f"notes/{n:02}" for n in range(1, 19) if n not in project.open()}
        project.root.with_name("orders").write_text("")
        drive(project, f"{name} any {stride // 2}")
        assert not passed & {key[:8] for key in orders(project)}
    assert runs > 2
    finish(project, repeated=orders(project))
    assert not project.task().history(outcome="failed")
