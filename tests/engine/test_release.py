"""Releasing a version, and building the next on top of it."""

import pytest
from fixture import specs
from fixture.honest import write
from fixture.project import RELEASE, SPEC

from hora.base.errors import CheckFailed, HoraError, NeedsPerson
from hora.flow.release import release
from hora.records.store import Store


def trunk(project):
    return project.standing.store.read("tree/backend.md").split("Trunk: `")[1].split("`")[0]


def commit_on(project, branch, files):
    project.backend.git("checkout", "--quiet", branch)
    write(project.backend.path, files)
    project.backend.commit_paths(list(files), "By hand")


def test_a_release_moves_the_trunk_and_freezes_the_spec_and_the_next_version_builds_on_it(at, tmp_path):
    project = at("done")
    release(Store(project.root))
    assert project.backend.tip(trunk(project)) == project.backend.resolve("1.0.0") == project.backend.tip(RELEASE)
    assert project.repo.resolve("1.0.0") == project.repo.resolve("HEAD")
    with pytest.raises(HoraError, match=r"1\.0\.0 is released"):
        release(Store(project.root))

    project.write({"specs/1.1.0/spec.md": specs.feature("tags", depends="notes") + "\n"})
    project.approve()
    project.run(recording=tmp_path / "recording")
    assert [path.name for path in (tmp_path / "recording").iterdir()] == ["1.1.0"]
    assert project.accepted() == ["notes", "tags", "_sweep"]
    assert not [key for key in project.keys if key.startswith("notes/")]
    assert not project.show("app/tags.py", trunk(project))
    release(Store(project.root))
    assert project.show("app/tags.py", trunk(project))

    project.write({SPEC: ("for good", "for a day")})
    with pytest.raises(HoraError, match="frozen"):
        project.run()


def test_a_version_that_is_not_swept_is_not_released(at):
    project = at("notes/18")
    with pytest.raises(CheckFailed, match="not accepted yet"):
        release(Store(project.root))
    assert not project.backend.resolve("refs/tags/1.0.0")


def test_what_reached_the_trunk_is_swept_before_a_release(at):
    project = at("done")
    commit_on(project, trunk(project), {"NOTES.md": "Kept.\n"})
    with pytest.raises(CheckFailed, match="the sweep has not seen"):
        release(Store(project.root))
    project.run()
    release(Store(project.root))
    assert project.show("NOTES.md", "1.0.0") and project.show("app/notes.py", trunk(project))


def test_a_trunk_that_conflicts_waits_for_a_person(at):
    project = at("done")
    before = project.backend.tip(RELEASE)
    commit_on(project, trunk(project), {"app/notes.py": "# Another\n"})
    with pytest.raises(NeedsPerson, match=r"conflicts with release/1\.0\.0 in app/notes\.py"):
        project.run()
    assert project.backend.tip(RELEASE) == before


def test_the_orders_for_a_changed_feature_say_what_is_built_already(at):
    project = at("done")
    release(Store(project.root))
    kept, dropped = project.ids()
    changed = specs.feature("notes", job=True, private=True).replace("a blank text", "an empty text")
    project.write({"specs/1.0.1/spec.md": changed + "\n"})
    project.approve()
    project.run("notes/3")
    told = project.order("notes/03-schemas-1").task
    assert f"have their tests already: {kept}" in told
    assert f"no longer owed: {dropped}." in told
