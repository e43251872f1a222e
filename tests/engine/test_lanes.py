"""Features side by side, and git as people and workers really use it."""

import asyncio
import json

import pytest
from fixture.honest import write
from fixture.project import RELEASE, Project
from fixture.specs import SPECS

from hora.base.errors import NeedsPerson
from hora.flow import accept
from hora.repos.git import Repo

SHARED = "app/shared.py"


def conflicting(at):
    project, both = at("notes/2", "siblings"), asyncio.Barrier(2)
    for name in ("notes", "tags"):
        project.on(f"{name}/05-modules-1", write={SHARED: f"SHARED = ('{name}',)\n"}, do=lambda _: both.wait())
    return project


def test_siblings_that_conflict_are_merged_by_a_worker_and_both_land(at):
    project = conflicting(at)
    project.on("*-merge-backend-2", write={SHARED: "SHARED = ('notes', 'tags')\n", "app/stray.py": "STRAY = 1"})
    project.run(phases=["build"])
    assert project.accepted() == ["notes", "tags"]
    assert "Conflict markers are still in" in next(o.task for o in project.agent.orders if "backend-2" in o.key)
    assert project.show(SHARED, RELEASE) == "SHARED = ('notes', 'tags')\n"
    assert project.show("index.txt", RELEASE) == "notes.json\ntags.json\n"
    assert not project.show("app/stray.py", RELEASE)


def test_a_merge_that_fails_keeps_the_branch(at):
    project = at("notes/4")
    project.on("notes/05-modules-1", write={SHARED: "SHARED = 1\n"})
    project.run("notes/5")
    project.write({f"backend/{SHARED}": "SHARED = 2\n"})
    project.backend.commit_paths(["."], "Share two")
    assert "conflict in backend" in project.question().title
    assert (project.show(SHARED), project.show(SHARED, RELEASE)) == ("SHARED = 1\n", "SHARED = 2\n")


def test_a_conflict_is_no_way_to_drop_a_frozen_test(at):
    project, path = at("notes/4"), "tests/unit/more.py"
    project.on("notes/05-modules-1", write={path: "def test_ours(call): pass\n"})
    project.run("notes/5")
    project.write({f"backend/{path}": "def test_theirs(call): pass\n"})
    project.backend.commit_paths(["."], "Test more")
    project.on("*-merge-*", write={path: "def test_ours(call): pass\n"})
    project.on("*-ruling", report={"upheld": False})
    assert "a reviewer ruled against" in project.question().detail


def test_one_lane_is_strictly_serial(at):
    project = at("done", "siblings")
    subjects = [line.split() for line in project.repo.git("log", "--reverse", "--format=%s").splitlines()]
    passes = [(words[-1], int(words[1][:-1])) for words in subjects if words[0] == "Pass"]
    assert [step for step in passes if step[0] != "#_sweep"] == sorted(s for s in passes if s[0] != "#_sweep")


def test_what_a_worker_does_with_git_reaches_no_branch_and_hides_nothing(at):
    def meddle(order):
        own = Repo(order.folder)
        write(order.folder, {"app/committed.py": "A = 1", "tests/unit/baseline.py": ""})
        own.commit_paths(["."], "Mine")
        own.git("branch", "--force", RELEASE)
        own.git("update-index", "--assume-unchanged", SHARED)
        write(order.folder, {SHARED: "SHARED = 1", "nested/file": ""})
        Repo(order.folder / "nested").git("init", "--quiet")

    project = at("notes/4")
    release = project.backend.tip(RELEASE)
    project.on("notes/05-modules-1", do=meddle)
    assert "baseline.py was undone" in project.refusal()
    assert (project.show("app/committed.py"), project.show(SHARED)) == ("A = 1", "SHARED = 1")
    assert project.backend.tip(RELEASE) == release


def test_a_persons_uncommitted_work_is_neither_overwritten_nor_committed(at):
    project = at("notes/17")
    project.write({"backend/README.md": "Half a thought", "diary.md": "Mine"})
    project.repo.git("add", "diary.md")
    with pytest.raises(NeedsPerson, match=r"uncommitted changes .*README\.md"):
        project.run()
    assert "notes" not in project.accepted()
    project.backend.commit_paths(["README.md"], "Think")
    project.run("notes/18")
    assert project.show("README.md", RELEASE) == "Half a thought"
    assert project.repo.git("status", "--porcelain") == "A  diary.md"
    assert project.keys == ["notes/18-accept-1"]


def test_a_commit_made_while_the_merge_is_tested_is_tested_too(at, monkeypatch):
    project, real = at("notes/17"), accept.measure_whole

    async def overtaken(*args):
        project.write({"backend/README.md": "More"})
        project.backend.commit_paths(["."], "Say more")
        return await real(*args)

    monkeypatch.setattr(accept, "measure_whole", overtaken)
    project.run("notes/18")
    assert project.show("README.md", RELEASE) == "More"
    assert project.backend.tip(RELEASE)[:12] in project.task().tick("18")["commits"]


def test_a_persons_commit_on_a_lane_is_kept(at):
    def commit(_):
        head = project.backend.tip("feature/notes")
        project.backend.move("feature/notes", project.backend.commit(f"{head}^{{tree}}", [head], "Mine"), head)

    project = at("notes/2")
    project.on("notes/03-schemas-1", do=commit)
    project.run("notes/3")
    assert "Mine" in project.backend.git("log", "--format=%s", "feature/notes").splitlines()


def test_a_second_run_says_who_holds_the_project(at):
    project, seen = at("notes/4"), []
    project.on(
        "notes/05-*", do=lambda _: seen.extend([project.hora("--agent=editor"), project.hora("status", "--json")])
    )
    project.run("notes/5")
    assert (seen[0].returncode, "Another run holds this project" in seen[0].stderr) == (2, True)
    assert json.loads(seen[1].stdout)["features"][0]["checkpoints"][3]["state"] == "passed"


def test_the_persons_git_settings_and_paths_do_not_matter(tmp_path, monkeypatch):
    hooks = ("pre-commit", "post-merge", "reference-transaction", "prepare-commit-msg")
    write(tmp_path, {f"hooks/{name}": f"#!/bin/sh\ntouch '{tmp_path}/hooked'; exit 1" for name in hooks})
    for hook in (tmp_path / "hooks").iterdir():
        hook.chmod(0o755)
    settings = (
        f"[core]\nhooksPath = {tmp_path}/hooks\nautocrlf = true\n[commit]\ngpgSign = true\n[init]\n"
        "defaultBranch = master\n[diff]\nnoprefix = true\nexternal = false\n[merge]\nff = false\n[color]\nui = always\n"
    )
    write(tmp_path, {"home/.gitconfig": settings, "outer/file": ""})
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "outer/.git"))
    outer = Repo(tmp_path / "outer")
    outer.git("init", "--quiet")
    project = Project.create(tmp_path / "outer/my メモ app", SPECS["solo"])
    project.on("notes/05-modules-1", write={"app/メモ 1.txt": "One\n"})
    project.run()
    assert project.accepted() == ["notes", "_sweep"]
    assert project.backend.tip("master")
    assert project.show("app/メモ 1.txt", RELEASE) == "One\n"
    assert not (tmp_path / "hooked").exists()
    assert not outer.resolve("HEAD")


def test_a_question_about_the_spec_does_not_wait_for_the_contracts(at):
    project, asked = at("new", "siblings"), asyncio.Event()
    project.on("*/00-contract-1", do=lambda _: asyncio.wait_for(asked.wait(), 60))
    project.on("notes/01-confirm-1", report={"need": {"kind": "decision", "title": "How long?", "detail": ""}})
    project.run("tags/2", watch=lambda event: event.kind == "asked" and asked.set())
    assert [question.title for question in project.standing.questions.open()] == ["How long?"]
    assert not [event for event in project.events if event.kind == "failed"]
