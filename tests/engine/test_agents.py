"""The editor's mailbox through the real commands, recordings, and the skills that go into orders."""

import json
import os
import re
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from filelock import FileLock
from fixture.project import RELEASE

from hora.base.errors import CheckFailed
from hora.flow.checkpoints import STAGES
from hora.records.store import Store


def end_engine(project):
    store = Store(project.root)
    if (engine := store.holder()) > 0:
        with suppress(ProcessLookupError):
            os.kill(engine, signal.SIGKILL)
    with FileLock(store.cache / "lock"):
        pass


def ask(project, *options):
    while (said := json.loads(project.hora("next", *options).stdout))["state"] == "wait":
        pass
    return said


def report(order, value):
    place = re.search(r"as JSON, to `(.+?)`", Path(order["order"]).read_text())[1]
    Path(place).write_text(json.dumps(value))


def test_the_mailbox_survives_a_restart_and_refuses_stale_reports(at, request):
    project = at("notes/18")
    request.addfinalizer(lambda: end_engine(project))
    [first] = ask(project)["orders"]
    assert "written no report" in project.hora("submit", first["lease"]).stderr
    end_engine(project)
    [second] = ask(project, "--again")["orders"]
    assert second["order"] == first["order"]
    report(second, {"verdict": "fine"})
    assert "does not fit" in project.hora("submit", second["lease"]).stderr
    names = [operation.name for operation in project.standing.features["notes"].operations]
    report(second, {"summary": "Safe.", "items": [{"id": name, "holds": True, "reason": "Seen."} for name in names]})
    assert "stale" in project.hora("submit", first["lease"]).stderr
    end_engine(project)
    assert project.hora("submit", second["lease"], "--tokens=12").returncode == 0
    assert "submitted already" in project.hora("submit", second["lease"]).stderr
    assert ask(project)["state"] == "done"
    assert [(call["agent"], call["tokens"]) for call in project.task("_sweep").calls()] == [("editor", "12")]


def test_a_recording_is_replayed_and_what_it_lacks_is_spliced_in(at, tmp_path):
    project, recording = at("notes/5"), tmp_path / "recording"
    replayed, spliced = project.copy(tmp_path / "replayed"), project.copy(tmp_path / "spliced")
    project.on("notes/06-api-1", write={"app/picture.bin": "\0\1", "index.txt": "By hand"})
    project.run("notes/6", recording=recording)
    assert "index.txt" not in (recording / "notes/06-api-1/backend.patch").read_text()
    stopped = replayed.hora("--agent=replay", f"--record={recording}")
    assert (stopped.returncode, "notes/07-job-tests-1 is needed" in stopped.stderr) == (1, True)
    assert replayed.backend.tree("feature/notes") == project.backend.tree("feature/notes")
    assert replayed.task().calls()[-1]["agent"] == "replay"
    shutil.rmtree(recording / "notes/06-tests-1")
    spliced.run("notes/7", recording=recording)
    assert spliced.keys == ["notes/06-tests-1", "notes/07-job-tests-1"]
    replayed.run("notes/7", agent="replay", recording=recording)


def test_a_replay_is_held_to_the_live_gates(at, tmp_path):
    project, recording = at("notes/8"), tmp_path / "recording"
    other = project.copy(tmp_path / "other")
    project.run("notes/9", recording=recording)
    patch = recording / "notes/09-use-cases-1/backend.patch"
    patch.write_text(patch.read_text().replace('"Mine" in', '"Mine" not in'))
    with pytest.raises(CheckFailed, match="09-use-cases-2 is needed"):
        other.run(agent="replay", recording=recording)
    assert not other.show("app/notes.py", RELEASE)


def skill(name, body):
    return {f".claude/skills/{name}/SKILL.md": f"---\ndescription: About {name}\n---\n{body}"}


def choices(**chosen):
    return {"choices": [{"work": work, "skills": chosen.get(work, [])} for work in STAGES]}


def test_skills_are_matched_once_and_long_ones_are_digested(at):
    project = at("notes/4")
    project.write(skill("short", "Keep it small.") | skill("long", "Go on and on. " * 700))
    project.on("*/skills-*-1", report=choices(modules=["invented"]))
    project.on("*/skills-*-2", report=choices(modules=["short", "long"]))
    project.run("notes/5")
    given = project.order("notes/05-modules-1").standing
    assert ("Keep it small." in given, "In short" in given, "on and on" in given) == (True, True, False)
    assert project.task().tick("5")["skills"] == "short, long"
    assert "- api: none" in project.standing.store.read("skills.md")
    assert any(event.kind == "note" and "api" in event.text for event in project.events)
    project.agent.orders.clear()
    project.run(phases=["plan"])
    project.write(skill("long", "Go on for ever. " * 700))
    project.run(phases=["plan"])
    assert project.keys == ["_project/digest-long-1"]
