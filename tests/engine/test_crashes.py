"""A build that is killed again and again ends as if it never had been. `HORA_SEED` picks other moments."""

import json
import os
import signal
import subprocess
import sys

import pytest
from fixture.project import HERE, RELEASE, Project
from fixture.specs import feature, spec

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lets a test adopt stray processes.")

SEED = int(os.environ.get("HORA_SEED", "1"))
FOUR_LANES = spec(feature("notes", screen=True), *map(feature, ("tags", "lists", "links")))


def crash(project, *, seed, stride, kills):
    """The runs that were killed, once it is checked that none took back or repeated what had passed."""
    command = [sys.executable, "-m", "engine.crashing", *map(str, (seed, stride, kills))]
    variables = os.environ | {"PYTHONPATH": str(HERE.parent)}
    done = subprocess.run(command, cwd=project.root, env=variables, stdin=subprocess.DEVNULL, capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    seen = json.loads(done.stdout)
    *killed, last = runs = seen["runs"]
    assert (seen["strays"], last["code"], {run["code"] for run in killed}) == ([], 0, {-signal.SIGKILL})
    for run, following in zip(runs, [*runs[1:], last], strict=True):
        assert set(run["passed before"]) <= set(following["passed before"])
        assert not [key for key in run["order"] if key.startswith(tuple(run["passed before"]))]
    return killed


def outcome(project):
    standing, repos = project.standing, (project.backend, project.frontend)
    tasks = {name: standing.task(name) for name in standing.features}
    return {
        "code": [repo.tree(RELEASE) for repo in repos],
        "branches": [repo.git("branch", "--format=%(HEAD)%(refname)") for repo in repos],
        "worktrees": [len(repo.git("worktree", "list").splitlines()) for repo in repos],
        "uncommitted": [repo.git("status", "--porcelain") for repo in (project.repo, *repos)],
        "records": sorted(project.repo.files("HEAD")),
        "accepted": project.accepted(),
        "landings": {name: standing.store.read(f"acceptance/1.0.0/{name}.md").count("## Run") for name in tasks},
        "paid for": {name: sorted(call.text for call in task.calls()) for name, task in tasks.items()},
        "failures": [entry.text for task in tasks.values() for entry in task.history(outcome="failed")],
        "claims": [path.name for path in project.root.glob(".hora/cache/workers/*/claim.json")],
    }


def test_a_few_kills_from_a_landing_across_two_repositories_on(at, tmp_path):
    undisturbed = outcome(at("done", "app"))
    (tmp_path / "project").rename(tmp_path / "undisturbed")
    project = at("notes/17", "app")
    killed = crash(project, seed=SEED, stride=12, kills=10)
    assert len(killed) == 10
    assert ["frontend"] in [run["landed"] for run in killed]
    assert outcome(project) == undisturbed


@pytest.mark.full
def test_two_hundred_kills_of_a_four_lane_build(tmp_path):
    start = Project.create(tmp_path / "start", FOUR_LANES)
    undisturbed, killed = start.copy(tmp_path / "undisturbed"), []
    undisturbed.run(lanes=4)
    assert undisturbed.accepted() == list(undisturbed.standing.features)
    while len(killed) < 200:
        project = start.copy(tmp_path / f"after-{len(killed)}" / "project")
        killed += crash(project, seed=SEED + len(killed), stride=5, kills=200 - len(killed))
        assert outcome(project) == outcome(undisturbed)
    assert ["frontend"] in [run["landed"] for run in killed]
