"""The example on the real stacks, built once for all of these tests. `HORA_DEMO_DIR` names a folder to keep it in."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from fixture.project import RELEASE, Project


@dataclass(frozen=True)
class Demo:
    root: Path
    output: str

    def clone(self, root: Path) -> Project:
        """As CI would have it: no cache, and nothing installed."""
        source, project = Project(self.root), Project(root)
        source.repo.git("clone", "--quiet", ".", str(root))
        for repo in (source.backend, source.frontend):
            repo.git("clone", "--quiet", "--branch", RELEASE, ".", str(root / repo.path.name))
        return project


@pytest.fixture(scope="session")
def demo(tmp_path_factory: pytest.TempPathFactory) -> Demo:
    root = Path(os.environ.get("HORA_DEMO_DIR") or tmp_path_factory.mktemp("real") / "demo").resolve()
    command = [str(Path(sys.executable).with_name("hora")), "demo", str(root)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    return Demo(root, done.stdout)
