"""The backend pack on each of its databases, through the engine."""

import subprocess
import sys
from pathlib import Path

import pytest
from fixture.project import RELEASE, SPEC, Project
from fixture.specs import feature, spec

from hora.flow.init import init

pytestmark = pytest.mark.full
MIDDLEWARE = "## Middleware\n<!-- section: middleware -->\n\n| Middleware | Purpose |\n|---|---|\n| {} | The data |"
WHICH = 'def test_runs_on_{0}(db):\n    assert db.get_bind().dialect.name == "{0}"\n'


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_the_baseline_passes_on_the_database_that_the_spec_declares(tmp_path, database):
    init(root := tmp_path / "jotter", ["common", "backend"])
    project, test = Project(root), WHICH.format(database.lower())
    extra = "".join(f"'tests/{suite}/test_which.py' = '''{test}'''\n" for suite in ("unit", "live"))
    with (root / "docs/stack/stack.toml").open("a") as handbook:
        handbook.write(f"\n[origins.fastapi.extra_files]\n{extra}")
    project.write({SPEC: spec(MIDDLEWARE.format(database), feature("notes")).replace("| plain |", "| fastapi |")})
    project.settings()
    project.approve()
    project.run(phases=["setup"])
    passed = (root / ".hora/tests/backend.txt").read_text()
    assert passed.count(f"test_runs_on_{database.lower()}") == 2
    assert not [path for path in project.backend.files(RELEASE) if "job" in path or "worker" in path]


def test_the_first_job_brings_the_queue(tmp_path):
    init(root := tmp_path / "jotter", ["common", "backend"])
    (project := Project(root)).settings()
    for job in (False, True):
        project.write({SPEC: spec(feature("notes", job=job)).replace("| plain |", "| fastapi |")})
        project.approve()
        project.run(phases=["setup"])
    assert "app.worker" in (project.backend.path / "README.md").read_text()
    said = project.hora("verify").stdout
    assert "#notes is not accepted" in said and "without a ruling" not in said


def test_each_command_is_proved():
    command = [Path(sys.executable).with_name("hora"), "pack", "check", "backend", "--database", "PostgreSQL"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and "✓ fastapi: coverage" in done.stdout, done.stdout + done.stderr
    assert "✓ fastapi with jobs: worker" in done.stdout and "fastapi: worker" not in done.stdout
