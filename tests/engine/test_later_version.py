"""A later version outdates accepted tests. Each change to one still needs a ruling, but few other orders."""

import subprocess
from unittest import mock

import pytest
from engine.test_adoption import library
from fixture import adopted
from fixture.agent import need
from fixture.hotfixing import FIX, admitting, hotfix
from fixture.project import RELEASE
from fixture.specs import feature

from hora.base.errors import NeedsPerson
from hora.flow import orders
from hora.flow.hotfix import command
from hora.flow.release import release
from hora.records.store import Store

UNIT, ACCEPTANCE = "tests/unit/baseline.py", "tests/acceptance/notes.py"
EDIT = ("def test_an_unknown", "# Brought up to date.\ndef test_an_unknown")


@pytest.fixture
def later(at):
    project = at("done", "siblings")
    changed = project.standing.features["notes"].text.replace("201 the item", "201 the item, with its `size`")
    changed = changed.replace("a blank text is", "a blank text is always")
    project.write({".hora/acceptance/1.0.0/_release.md": "Released\n", "specs/1.1.0/spec.md": changed})
    project.backend.git("branch", "--force", project.repo.setting("init.defaultBranch") or "main", RELEASE)
    project.approve()
    return project


def test_an_implementers_change_to_an_outdated_unit_test_costs_only_its_ruling(later):
    later.on("notes/05-modules-1", write={UNIT: EDIT})
    later.run("notes/5", lanes=1)
    assert [key for key in later.keys if "/05-" in key] == ["notes/05-modules-1", "notes/05-modules-1-ruling"]
    assert "Brought up to date" in later.show(UNIT)
    assert [ruling["files"] for ruling in later.task().rulings()] == [f"backend/{UNIT}"]
    order, ruling = later.order("notes/05-modules-1"), later.order("notes/05-modules-1-ruling")
    assert "mend it yourself" in order.standing
    assert (ruling.role, "The implementer" in ruling.task) == ("reviewer", True)
    kept, dropped = later.ids()[0], later.standing.released["notes"].criteria[1].id
    assert kept in order.task.partition("These have their tests already")[2].partition("\n")[0]
    assert f"no longer owed: {dropped}." in order.task


def test_it_is_undone_if_the_ruling_refuses_and_other_guarded_files_get_none(later):
    others = {ACCEPTANCE: ("Mine", "Ours"), "tools/run.py": ""}
    later.on("notes/03-schemas-1", write={UNIT: EDIT} | others)
    later.on("*-ruling", report={"upheld": False})
    said = later.refusal()
    assert f"{UNIT} was undone: it is frozen, and a reviewer ruled against" in said
    for path in (UNIT, *others):
        assert later.show(path) == later.show(path, RELEASE)
        assert (path in later.order("notes/03-schemas-1-ruling").task) == (path == UNIT)


def test_an_implementer_cannot_drop_a_test_by_moving_it_to_where_it_may_not_write(later):
    later.on("notes/03-schemas-1", write={UNIT: None, "tests/acceptance/moved.py": later.show(UNIT, RELEASE)})
    later.on("*-ruling", report={"upheld": False})
    assert f"{UNIT} was undone" in later.refusal()


def test_a_worker_who_amends_a_test_can_run_it(at):
    def check(order):
        for words in ([], ["next"]):
            said.append(subprocess.run(["sh", order.bench / "check", *words], capture_output=True, text=True).stdout)

    project, said = at("notes/4"), []
    project.agent.live = True
    project.on("notes/05-modules-1", report=need("test-change"))
    project.on("*-amend", write={UNIT: ("404", "418")}, do=check)
    project.on("*-ruling", report={"upheld": False})
    project.run("notes/5")
    assert "FAIL" in said[0] and "test_an_unknown_address_is_not_found" in said[0]
    assert "live test" in said[1] and "test_an_unknown_address_is_not_found" not in said[1]
    assert "mend it yourself" not in project.order("notes/05-modules-1").standing


def test_an_amending_worker_gets_no_skill_of_another_repositorys_stack(at):
    def chosen(report):
        return report | {"choices": [each | {"skills": ["own", "other"]} for each in report["choices"]]}

    project = at("notes/4")
    project.write(
        {f".claude/skills/{name}/SKILL.md": "---\ndescription: Tests.\n---\nTry." for name in ("own", "other")}
    )
    project.on("*/skills-*", report=chosen)
    project.on("notes/05-modules-1", report=need("test-change"))
    with mock.patch.object(orders, "unused_skills", lambda _, used: {"other"} if used == ["plain"] else set()):
        project.run("notes/5")
    given = [project.order(f"notes/05-modules-1{end}").standing for end in ("", "-amend")]
    assert [('name="own"' in text, 'name="other"' in text) for text in given] == [(True, True), (True, False)]


@pytest.mark.full
def test_a_hotfix_of_a_later_version_has_no_such_shortcut(at):
    release(Store((project := at("done")).root))
    project.write({"specs/1.1.0/spec.md": feature("tags", depends="notes") + "\n"})
    project.approve()
    project.run()
    release(Store(project.root))
    project.on("hotfix-1/01-admit-1", idle=True, report=need("decision", "Tabs too?"))
    project.on("hotfix-1/03@backend-fix-1", idle=True, write=FIX | {UNIT: EDIT})
    project.on("hotfix-1/03@backend-fix-2", idle=True)
    with pytest.raises(NeedsPerson):
        hotfix(project)
    command.answer(project.root, "Only spaces", "A person", "typed")
    project.agent.orders.clear()
    project.on("hotfix-1/01-admit-1", idle=True, report=admitting())
    hotfix(project, "")
    assert 'asked "Tabs too?" and answered: Only spaces' in project.order("hotfix-1/01-admit-1").task
    assert f"{UNIT} was undone: it is frozen, or" in project.order("hotfix-1/03@backend-fix-2").task


@pytest.mark.full
def test_nor_has_adopted_code(tmp_path):
    project = library(tmp_path, adopted.feature("shout", "words"))
    project.run()
    release(Store(project.root))
    project.write({"specs/1.1.0/spec.md": adopted.feature("whisper", "words")})
    project.approve()
    project.agent.extra = {"05-modules-1": {"tests/old.py": ""}}
    assert "tests/old.py was undone: it is frozen, or" in project.refusal("whisper/5")
