import shutil

import pytest

from hora.flow.init import init
from interview.script import SPEC, WHOLE, Owner, specify, write


@pytest.fixture(scope="session")
def _new(tmp_path_factory):
    init(root := tmp_path_factory.mktemp("new"))
    write(root, "specs/1.0.0/request/notes.md", "- lend books for a week\n- loans last two weeks\n")
    return root


@pytest.fixture
def root(_new, tmp_path):
    """A new project with notes."""
    return shutil.copytree(_new, tmp_path / "project")


@pytest.fixture
def approved(root):
    write(root, SPEC, WHOLE)
    specify(root, Owner())
    return root
