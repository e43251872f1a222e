"""Trunks with a remote. A bare repository stands for the git host, and a clone of it for the merge button."""

import pytest
from fixture import specs
from fixture.honest import write
from fixture.hotfixing import TEST, hotfix, record, trunk
from fixture.project import RELEASE, Project

from hora.base.errors import CheckFailed, HoraError, NeedsPerson
from hora.flow.release import release
from hora.flow.verify.verdict import verify
from hora.records.store import Store
from hora.repos.git import Repo

full = pytest.mark.full


class Host:
    def __init__(self, project, *, protected=True):
        self.trunk, folder = trunk(project), project.root.parent
        self.bare, self.clone = Repo(folder / "host.git"), Repo(folder / "clone")
        project.backend.git("init", "--quiet", "--bare", f"--initial-branch={self.trunk}", str(self.bare.path))
        project.backend.git("remote", "add", "origin", str(self.bare.path))
        project.backend.git("push", "--quiet", "origin", self.trunk)
        project.backend.git("clone", "--quiet", str(self.bare.path), str(self.clone.path))
        self.clone.git("config", "user.name", "The host")
        self.clone.git("config", "user.email", "host@localhost")
        project.settings(protected_trunks=str(protected).lower())

    def commit(self, files, message="Other work"):
        write(self.clone.path, files)
        self.clone.commit_paths(["."], message)
        self.clone.git("push", "--quiet", "origin", self.trunk)
        return self.bare.tip(self.trunk)

    def merge(self, branch, how="--squash"):
        self.clone.git("fetch", "--quiet")
        self.clone.git("merge", "--quiet", how, "--no-edit", f"origin/{branch}")
        self.clone.git("push", "--quiet", "origin", f":{branch}")
        return self.commit({}, "Merged on the host")


def hand_over(project):
    with pytest.raises(NeedsPerson, match="is on origin"):
        release(Store(project.root), push=True)


def build_next(project):
    project.write({"specs/1.1.0/spec.md": specs.feature("tags", depends="notes") + "\n"})
    project.approve()
    project.run()


def verified(project):
    return [gap.text for gap in verify(Store(project.root)).gaps] == []


def test_nothing_is_pushed_unasked_and_a_squash_is_recognised_by_its_content(at):
    project = at("done")
    host = Host(project)
    before = host.bare.tip(host.trunk)
    with pytest.raises(NeedsPerson, match="hora release --push"):
        release(Store(project.root))
    assert not host.bare.tip(RELEASE)
    hand_over(project)
    assert (host.bare.tip(RELEASE), host.bare.tip(host.trunk)) == (project.backend.tip(RELEASE), before)
    assert project.backend.tip(host.trunk) == before and not project.backend.resolve("refs/tags/1.0.0")

    squashed = host.merge(RELEASE)
    host.commit({"NOTES.md": "Later.\n"})
    release(Store(project.root))
    assert project.backend.resolve("1.0.0") == squashed and not host.bare.resolve("refs/tags/1.0.0")


@full
@pytest.mark.parametrize("how", ["--squash", "--no-ff", "--ff-only"])
def test_two_versions_go_through_the_host(at, how):
    project = at("done")
    host = Host(project)
    hand_over(project)
    merged = host.merge(RELEASE, how)
    project.run()
    release(Store(project.root))
    project.run()
    assert not project.keys and verified(project)
    assert project.backend.resolve("1.0.0") == project.backend.tip(host.trunk) == merged

    host.commit({"app/notes.py": ("def show", "# Listing.\ndef show")})
    build_next(project)
    assert "# Listing." in project.show("app/notes.py", "release/1.1.0")
    hand_over(project)
    merged = host.merge("release/1.1.0", how)
    release(Store(project.root))
    assert project.backend.resolve("1.1.0") == merged and verified(project)


@full
def test_a_name_proves_nothing_and_a_merge_with_other_content_is_swept_first(at):
    project = at("done")
    host = Host(project)
    hand_over(project)
    host.commit({"NOTES.md": "Not it.\n"}, f"Merge pull request from {RELEASE}")
    for _ in range(2):
        with pytest.raises(CheckFailed, match="the sweep has not seen"):
            release(Store(project.root))
        merged = host.merge(RELEASE) if host.bare.tip(RELEASE) else host.bare.tip(host.trunk)
    assert not project.backend.resolve("refs/tags/1.0.0")
    project.run()
    release(Store(project.root))
    assert project.backend.resolve("1.0.0") == merged and project.show("NOTES.md", RELEASE)
    build_next(project)
    assert verified(project)


@full
def test_moving_the_trunk_here_is_no_merge_on_the_host(at):
    project = at("done")
    host = Host(project)
    project.backend.git("branch", "--force", host.trunk, RELEASE)
    with pytest.raises(NeedsPerson, match="does not hold it yet"):
        release(Store(project.root))


@full
@pytest.mark.parametrize(("how", "meanwhile"), [("--squash", False), ("--no-ff", False), ("--squash", True)])
def test_a_hotfix_waits_for_the_host_and_is_recognised(at, how, meanwhile):
    project = at("done")
    host = Host(project)
    hand_over(project)
    host.merge(RELEASE)
    release(Store(project.root))
    with pytest.raises(NeedsPerson, match="hora hotfix --push"):
        hotfix(project)
    assert not host.bare.tip("hotfix/1") and not project.show(TEST, host.trunk)
    with pytest.raises(NeedsPerson, match="is on origin"):
        hotfix(project, "", push=True)
    if meanwhile:
        host.commit({"NOTES.md": "Meanwhile.\n"})
    merged = host.merge("hotfix/1", how)
    hotfix(project, "")
    assert record(project).ending["commits"] == f"backend@{merged[:12]}" and len(project.keys) == 3
    assert sum(event.step == "5. All suites" and event.kind == "passed" for event in project.events) == 1 + meanwhile
    assert project.show(TEST, RELEASE) and verified(project)
    build_next(project)
    assert verified(project) and not record(project).debts()


@full
def test_an_open_trunk_that_moved_on_the_remote_is_followed_and_one_that_diverged_waits(at):
    project = at("done")
    host = Host(project, protected=False)
    with pytest.raises(HoraError, match="protected_trunks = true"):
        release(Store(project.root), push=True)
    moved = host.commit({"NOTES.md": "Kept.\n"})
    with pytest.raises(CheckFailed, match="the sweep has not seen"):
        release(Store(project.root))
    project.run()
    release(Store(project.root))
    assert project.show("NOTES.md", "1.0.0") and host.bare.tip(host.trunk) == moved

    host.commit({"MORE.md": "Theirs.\n"})
    with pytest.raises(NeedsPerson, match="each have commits that the other lacks"):
        hotfix(project)


def test_a_protected_trunk_needs_its_remote(at):
    project = at("done")
    project.settings(protected_trunks="true")
    with pytest.raises(HoraError, match="has no remote called origin"):
        release(Store(project.root))
    project.backend.git("remote", "add", "origin", str(project.root / "gone.git"))
    with pytest.raises(HoraError, match="`git fetch` failed"):
        release(Store(project.root))


@full
def test_a_fresh_clone_verifies_and_goes_on_after_a_squash_whose_branch_is_deleted(at, tmp_path):
    project = at("done")
    host = Host(project)
    hand_over(project)
    host.merge(RELEASE)
    release(Store(project.root))
    project.backend.git("push", "--quiet", "origin", "--tags")
    fresh = Project(tmp_path / "fresh")
    project.repo.git("clone", "--quiet", ".", str(fresh.root))
    host.bare.git("clone", "--quiet", "--no-local", ".", str(fresh.backend.path))
    assert verified(fresh)
    fresh.run()
    assert not fresh.keys and verified(fresh)
    build_next(fresh)
    assert verified(fresh)


@full
def test_a_teammate_fetches_a_version_that_was_squashed_and_whose_branch_is_gone(at, tmp_path):
    project = at("done")
    host = Host(project)
    project.run(phases=["setup"])
    hand_over(project)
    host.merge(RELEASE)
    release(Store(project.root))
    project.backend.git("push", "--quiet", "origin", "--tags")
    project.repo.git("clone", "--quiet", ".", str(tmp_path / "teammate"))
    (teammate := Project(tmp_path / "teammate")).run(phases=["setup"])
    assert teammate.backend.tip(RELEASE) == project.backend.tip(RELEASE)
