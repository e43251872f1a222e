"""Two repositories, through all 18 checkpoints, landing and the sweep."""

from fixture.project import RELEASE, Project

from hora.records.task import unpack_commits


def test_every_checkpoint_passes_on_evidence(at):
    project = at("done", "app")
    notes, tags = project.status()["features"]
    assert [checkpoint["state"] for checkpoint in notes["checkpoints"]] == ["passed"] * 18
    assert [c["number"] for c in tags["checkpoints"] if c["state"] == "not-applicable"] == [7, *range(10, 17)]
    assert project.accepted() == ["notes", "tags", "_sweep"]
    task = project.task()
    basis = {number: task.tick(str(number))["basis"] for number in (1, 6, 8, 18)}
    assert basis == {1: "judged", 6: "measured", 8: "measured and judged", 18: "measured and judged"}
    assert all(task.criteria()[item]["seen to fail"] for item in project.ids())
    assert task.tick("4")["attempts"] == "0"
    assert len(list(project.root.glob(".hora/cache/screenshots/1.0.0/notes/frontend/*.png"))) == 2


def test_the_tested_commits_land_and_the_lanes_are_gone(at):
    project = at("done", "app")
    tested = unpack_commits(project.task("_sweep").tick("18")["commits"])
    for repo in (project.backend, project.frontend):
        assert repo.tip(RELEASE).startswith(tested[repo.path.name])
        assert repo.current_branch() == RELEASE
        assert not repo.git("status", "--porcelain")
        trunk, release = sorted(repo.git("branch", "--format=%(refname:short)").split(), key=RELEASE.__eq__)
        trailers = repo.git("log", "--format=%(trailers:key=spec,valueonly,separator=%x20)", f"{trunk}..{release}")
        assert set(trailers.split("\n")) <= {"1.0.0#notes", "1.0.0#tags", "1.0.0#_sweep"}
    landings = project.backend.git("log", "--first-parent", "--merges", "--format=%s", RELEASE).splitlines()
    assert landings == ["Accept #_sweep: Sweep of 1.0.0", "Accept #tags: The tags", "Accept #notes: The notes"]
    assert project.show("index.txt", RELEASE) == "notes.json\ntags.json\n"


def test_the_records_are_whole_and_committed(at):
    project = at("done", "app")
    store = project.standing.store
    assert not project.repo.git("status", "--porcelain")
    assert sorted(path.name for path in store.path("contracts/1.0.0").iterdir()) == ["notes.json", "tags.json"]
    assert "2. [x] #tags   backend   depends: notes" in store.read("tasks/1.0.0/_plan.md")
    assert store.read("acceptance/1.0.0/notes.md").count("Verdict: **accepted**") == 1
    assert f"test test_{project.ids()[0]}\n" in store.read("tests/backend.txt")
    assert "Pass 18. Acceptance of #notes" in project.repo.git("log", "--format=%s", "--", ".hora")


def test_a_finished_project_costs_and_changes_nothing(at):
    project = at("done", "app")
    before = project.repo.resolve("HEAD"), project.backend.tip(RELEASE)
    project.run()
    assert not project.keys
    assert (project.repo.resolve("HEAD"), project.backend.tip(RELEASE)) == before


def test_a_fresh_clone_has_the_same_status(at, tmp_path):
    project = at("notes/12", "app")
    project.repo.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    assert Project(tmp_path / "clone").status() == project.status()


def test_lost_screenshots_are_taken_again_before_the_review(at):
    project = at("notes/17", "app")
    project.root.joinpath(".hora/cache/screenshots").rename(project.root / ".hora/cache/elsewhere")
    project.run("notes/18", lanes=1)
    assert project.keys == ["notes/18-accept-1"]
    assert "list-of-notes-empty-375.png" in project.order("notes/18-accept-1").task
