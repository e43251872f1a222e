"""A withdrawn feature's code and tests leave the release branch, and reviving it builds it again."""

import pytest
from fixture.agent import need
from fixture.project import RELEASE

CODE, TESTS = ("app/tags.py", "app/tags.json"), ("tests/acceptance/tags.py", "tests/live/tags.py")
LATER = "## The tags\n<!-- id: tags -->\n<!-- kicked: yes -->\n"


def withdraw(project, later=False):
    if later:
        project.write({".hora/acceptance/1.0.0/_release.md": "Released.\n", "specs/2.0.0/spec.md": LATER})
        project.backend.git("branch", "release/2.0.0", RELEASE)
        project.approve()
    else:
        project.edit_spec("<!-- id: tags -->", "<!-- id: tags -->\n<!-- kicked: yes -->")
    project.on("_withdrawal/06-*", idle=True)
    return project


@pytest.mark.parametrize("later", [False, True], ids=["same version", "later version"])
def test_a_withdrawn_feature_loses_its_code_and_tests(at, later):
    project, branch = withdraw(at("done", "siblings"), later), "release/2.0.0" if later else RELEASE
    project.on("_withdrawal/06-api-1", idle=True, write=dict.fromkeys(CODE), report=need("test-change"))
    project.on("*-amend", idle=True, write=dict.fromkeys(TESTS))
    project.on("*-ruling")
    project.run()
    assert not any(project.show(path, branch) for path in (*CODE, *TESTS))
    assert project.show("app/notes.py", branch) and project.show("migrations/tags.sql", branch)
    assert project.accepted() == ["_withdrawal", "notes", "_sweep"]
    if not later:
        project.edit_spec("<!-- kicked: yes -->", "<!-- kicked: no -->")
        assert "tags" not in project.accepted()
        project.run()
        assert all(project.show(path, branch) for path in (*CODE, *TESTS))


def test_a_withdrawal_that_leaves_the_operations_does_not_pass(at):
    assert "/api/tags is in the server, but not in the contract" in withdraw(at("done", "siblings")).refusal()
