"""`at("notes/5")` is a copy of a project that was built honestly until that checkpoint passed."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import pytest
from filelock import FileLock
from fixture.project import Project
from fixture.specs import SPECS

# Each is built from the one before it, once for all workers, and only when a test asks for it.
STOPS = {
    "solo": ["new", *(f"notes/{number}" for number in (2, 4, 5, 6, 7, 8, 9, 17, 18)), "done"],
    "siblings": ["new", "notes/2", "notes/18", "tags/5", "tags/17", "tags/18", "done"],
    "app": ["new", *(f"notes/{number}" for number in (9, 12, 14, 17)), "done"],
}


def _prebuilt(folder: Path, spec: str, stop: str) -> Project:
    root, position = folder / f"{spec}-{stop.replace('/', '-')}", STOPS[spec].index(stop)
    with FileLock(root.with_suffix(".lock")):
        if not root.exists():
            shutil.rmtree(draft := root.with_suffix(".draft"), ignore_errors=True)
            if position:
                project = _prebuilt(folder, spec, STOPS[spec][position - 1]).copy(draft)
                project.run(stop.replace("done", ""), lanes=1)
                assert not [event for event in project.events if event.kind in ("failed", "sent back")]
            else:
                Project.create(draft, SPECS[spec])
            draft.rename(root)
    return Project(root)


@pytest.fixture
def at(tmp_path: Path, tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Project]:
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "prebuilt"
    return lambda stop, spec="solo": _prebuilt(folder, spec, stop).copy(tmp_path / "project")
