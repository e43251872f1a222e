"""A bare `hora`, whose agent is Claude, on a machine with no login."""

import sys

from clients.isolation import KEY_VARIABLES, Isolation
from fixture.project import Project
from fixture.specs import SPECS


def test_no_login_gets_one_message_and_nothing_is_set_up(tmp_path):
    project = Project.create(tmp_path / "project", SPECS["solo"])
    before = project.repo.resolve("HEAD")
    argv = [sys.executable, "-m", "hora", "-C", str(project.root)]
    ended = Isolation(tmp_path).run(argv, {}, variables=dict.fromkeys(KEY_VARIABLES))
    assert (ended.returncode, ended.stdout) == (2, "")
    assert "not logged in" in ended.stderr and "ANTHROPIC_API_KEY" in ended.stderr
    assert len(ended.stderr.splitlines()) == 1
    assert project.repo.resolve("HEAD") == before and not project.backend.path.exists()
