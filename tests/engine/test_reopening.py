"""What a changed spec, or a changed task file, opens again."""

import re

import pytest
from fixture.agent import need
from fixture.project import RELEASE, SPEC

from hora.base.errors import NeedsPerson

TASK = ".hora/tasks/1.0.0/notes.md"
RULES = """## Rules
<!-- id: rules -->
<!-- target: backend -->

They have no data of their own.

### Acceptance criteria
<!-- acceptance -->

- an unknown address is refused
"""


@pytest.mark.parametrize(
    ("old", "new", "reopened"),
    [
        ("and reads them", "and likes them", [1, *range(2, 19)]),
        ("notes are kept for good", "notes are kept for a day", [1, *range(3, 19)]),
        ("On opening", "On every visit", [1, *range(10, 19)]),
        ("the notes is listed", "the notes is shown", [1, 6, 7, 8, 9, 16, 17, 18]),
        ("are the stored ones", "are the saved ones", [1, 16, 17, 18]),
        ("- what is added to the notes", "-   what is added\n    to the notes", []),
    ],
    ids=["use case", "data", "screen", "backend criterion", "frontend criterion", "layout"],
)
def test_a_change_reopens_what_rests_on_it(at, old, new, reopened):
    project = at("done", "app")
    project.edit_spec(old, new)
    project.run(phases=["plan"])
    assert project.open() == reopened


def test_an_unapproved_change_is_not_built(at):
    project = at("notes/4")
    project.write({SPEC: ("for good", "for a day")})
    with pytest.raises(NeedsPerson, match="not approved"):
        project.run()
    assert not project.keys


def test_an_edited_criterion_gets_a_new_test_and_its_old_one_retires(at):
    project = at("done")
    before = project.ids()[0]
    project.edit_spec("is listed", "is shown")
    project.run()
    tests = project.standing.store.read("tests/backend.txt")
    assert (before in tests, project.ids()[0] in tests) == (False, True)
    assert project.accepted() == ["notes", "_sweep"]


def test_a_contract_drafted_before_the_spec_changed_is_drafted_again(at):
    project = at("notes/2")
    project.edit_spec("201 the item", "201 the item, with its `size`")
    project.run("notes/3")
    assert '"size"' in project.show("app/notes.json")
    assert sum("contract" in key for key in project.keys) == 1


def test_a_criterion_added_half_way_through_6_goes_to_the_test_writer(at):
    project = at("notes/5")
    project.on("notes/06-api-1", report=need("decision"))
    project.question()
    project.edit_spec("- a blank text", "- a text is there later too\n- a blank text")
    project.run("notes/6")
    assert "notes/06-tests-2" in project.keys


def test_a_later_version_redrafts_the_contract_of_what_it_changes(at):
    project = at("done", "siblings")
    changed = project.standing.features["notes"].text.replace("201 the item", "201 the item, with its `size`")
    project.write({".hora/acceptance/1.0.0/_release.md": "Released\n", "specs/1.1.0/spec.md": changed})
    project.backend.git("branch", "--force", project.repo.setting("init.defaultBranch") or "main", RELEASE)
    project.approve()
    project.run("notes/3")
    assert '"size"' in project.show("app/notes.json")
    assert project.accepted() == ["tags"]


def test_a_checkpoint_that_still_does_not_apply_costs_no_call(at):
    project = at("notes/2")
    project.edit_spec("## The notes", f"{RULES}\n## The notes")
    project.run("rules/3")
    project.edit_spec("no data of their own", "no tables of their own")
    project.run("rules/5")
    assert project.task("rules").state("3") == "not-applicable"


def test_an_unticked_checkpoint_is_measured_again(at):
    project = at("notes/9")
    project.write({TASK: ("- [x] 7.", "- [ ] 7.")})
    assert project.open() == [*range(7, 19)]
    project.run("notes/9")
    assert project.keys == ["notes/08-audit-2"]


def test_a_tick_with_no_evidence_is_only_claimed(at):
    project = at("notes/4")
    project.write({TASK: ("- [ ]", "- [x]")})
    assert project.status()["features"][0]["checkpoints"][17]["state"] == "claimed"
    assert not project.accepted()
    project.run("notes/5")
    assert project.keys == ["notes/05-modules-1"]


def test_a_tick_that_lost_its_evidence_is_earned_again_and_lands(at):
    project = at("done")
    project.write({TASK: re.sub(r"(- \[x\] 9\.).*", r"\1 Use cases", (project.root / TASK).read_text())})
    assert "notes" not in project.accepted()
    project.run()
    assert project.accepted() == ["notes", "_sweep"]
    assert not project.backend.tip("retake/notes")


def test_not_applicable_holds_only_while_its_reason_does(at):
    project = at("notes/9")
    project.write({TASK: re.sub(r"(- \[x\] 8\..*<!-- )basis", r"\1n/a", (project.root / TASK).read_text())})
    assert project.open()[0] == 8


def test_a_commit_on_the_release_branch_reopens_the_sweep(at):
    project = at("done")
    project.write({"backend/README.md": "More"})
    project.backend.commit_paths(["."], "Say more")
    project.run()
    assert project.keys == ["_sweep/18-sweep-2"]
