"""`hora status` uses what the last run kept, but never once it may be untrue."""

import os
from datetime import date
from unittest import mock

import pytest
from fixture.project import SPEC

from hora.flow import last_status
from hora.flow.interview.progress import full_status
from hora.records.store import Store

TASK = ".hora/tasks/1.0.0/notes.md"


def files(project):
    return {path: path.stat().st_mtime_ns for path in project.root.rglob("*")}


def test_a_run_keeps_its_status_and_reading_changes_no_file(at):
    project = at("done")
    before = files(project)
    worked_out = project.status()
    assert files(project) == before
    assert project.hora("--agent=editor", module="fixture.driver").returncode == 0
    before = files(project)
    with mock.patch.object(last_status, "_worked_out", return_value="again"):
        assert last_status.current_status(Store(project.root)) == worked_out
        with mock.patch.object(last_status, "date", mock.Mock(today=lambda: date(2100, 1, 1))):
            assert last_status.current_status(Store(project.root)) == "again"  # A waiver may have expired.
    assert files(project) == before


@pytest.mark.parametrize(
    ("path", "old", "new"), [(TASK, "[x] 18.", "[ ] 18."), (SPEC, "is listed", "is LISTED"), (TASK, "", None)]
)
def test_a_change_of_the_same_size_and_time_is_seen(at, path, old, new):
    project = at("done")
    kept, file = last_status.keep_status(project.root), project.root / path
    was = file.stat()
    if new is None:
        file.unlink()
    else:
        file.write_text(file.read_text().replace(old, new))
        os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert kept != last_status.current_status(Store(project.root)) == full_status(Store(project.root))


def test_a_damaged_copy_is_ignored(at):
    project = at("new")
    kept, file = last_status.keep_status(project.root), project.root / ".hora/cache/status.json"
    file.write_text(file.read_text()[:200])
    assert last_status.current_status(Store(project.root)) == kept
