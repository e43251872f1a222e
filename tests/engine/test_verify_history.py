"""Ways in which git's history could hide a change from `hora verify`."""

import pytest
from fixture.project import HANDBOOK, Project

from hora.base.errors import HoraError
from hora.flow import preflight
from hora.flow.run import Product
from hora.flow.verify.frozen import frozen_gaps


def gaps(project):
    product = Product(project.standing, preflight.origins_of(project.standing), project.root / "unused", 1)
    return "\n".join(gap.text for gap in frozen_gaps(product, {n: product.found_tip(n) for n in product.repos}))


def weakened(project):
    project.write({HANDBOOK: ("! grep", "true || grep")})
    project.repo.commit_paths(["docs"], "Stop linting")
    return project


def test_a_repository_that_is_set_up_later_does_not_launder_a_changed_handbook(at):
    project = weakened(at("done"))
    project.write({".hora/tree/later.md": "# later\n"})
    project.repo.commit_paths([".hora"], "Set up another")
    assert "The handbook docs/stack/stack.toml has changed" in gaps(project)


def test_a_shallow_clone_of_the_records_is_refused(at, tmp_path):
    project, clone = weakened(at("done")), Project(tmp_path / "clone")
    project.repo.git("clone", "--quiet", "--depth=1", project.root.as_uri(), str(clone.root))
    project.backend.path.rename(clone.backend.path)
    with pytest.raises(HoraError, match="is a shallow clone"):
        gaps(clone)


def test_a_silenced_checker_is_found_in_a_file_that_git_does_not_diff(at):
    project = at("done")
    project.commit({".gitattributes": "more.py -diff\n", "app/more.py": "ONE = eval('1')  # unchecked\n"})
    assert "silences a checker" in gaps(project)
