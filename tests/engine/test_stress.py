"""Many lanes at once: the scheduler, files that commands write, and a long build in which much goes wrong."""

import asyncio
import random
import re

import pytest
from fixture.agent import finding, need
from fixture.project import HANDBOOK, RELEASE, Project
from fixture.specs import SPECS, feature, spec

from hora.flow import accept, build, preflight
from hora.flow.desk import Desk
from hora.flow.going_back import lay_out
from hora.flow.run import Run, Session
from hora.flow.settings import Settings

SHARED = "app/shared.py"
# The lock file ends with a count, so no merge of its text is right.
LOCKING = "packages.txt && (sort packages.txt; grep -c . packages.txt) > packages.lock"


def graph(draw, size, roots):
    names = [f"list{number}" for number in range(size)]
    return {name: draw.sample(names[:n], draw.randint(0, 2)) if n >= roots else [] for n, name in enumerate(names)}


def spec_of(depends, screens=()):
    return spec(
        *(feature(name, depends=", ".join(on) or "none", screen=name in screens) for name, on in depends.items())
    )


def with_lock_file(root, text):
    project = Project.create(root, text)
    project.write({HANDBOOK: (">> packages.txt", f">> {LOCKING}")})
    project.write({HANDBOOK: ('["/packages.txt"]', '["/packages.txt", "/packages.lock"]')})
    return project


def lock_of(packages):
    return "".join(f"{line}\n" for line in (*sorted(packages), len(packages)))


@pytest.mark.parametrize(("seed", "lanes"), [(1, 2), (2, 4), (3, 8)])
def test_no_lane_idles_while_work_is_ready(tmp_path, monkeypatch, seed, lanes):
    """Checkpoints are held, and let go one at a time in a random order."""
    draw, held = random.Random(seed), {}
    depends = graph(draw, 14, roots=2)
    project = Project.create(tmp_path, spec_of(depends, screens=depends))
    standing = project.standing
    session = Session(standing.store, Settings(lanes=lanes), project.agent, print)
    run = Run(session, standing, preflight.origins_of(standing))
    for name in depends:
        lay_out(standing, name)

    async def hold(lane, step):
        await held.setdefault(step, asyncio.Event()).wait()
        lane.landed = step.number > 2 or None
        lane.task.tick(step.key).set("", {"basis": "measured", "spec": standing.digest(step)}, True)

    async def drive():
        building = asyncio.create_task(build.Builder(run, Desk(session, "1.0.0"), list(depends)).build())
        while True:
            for _ in range(10):  # Nothing here waits for the world, so a few turns of the loop settle it.
                await asyncio.sleep(0)
            if building.done():
                return building.result()
            founded = (name for name in depends if all(map(standing.accepted, depends[name])))
            ready = {step for name in founded for step in standing.next_steps(name) if step.number > 2}
            busy = {step.feature for step in held if step.number > 2}
            assert len(busy) == min(lanes, len({step.feature for step in ready}))
            assert {step for step in held if step.number > 2} == {step for step in ready if step.feature in busy}
            unread = [name for name in depends if standing.task(name).state("2") != "passed"]
            assert sum(step.number <= 2 for step in held) == min(run.settings.workers, len(unread))
            held.pop(draw.choice(list(held))).set()

    monkeypatch.setattr(build, "pass_checkpoint", hold)
    monkeypatch.setattr(build, "plan_feature", lambda _: asyncio.sleep(0))
    asyncio.run(drive())
    assert all(map(standing.accepted, depends))


def test_two_lanes_dependencies_are_locked_again_and_never_merged(tmp_path):
    project, both = with_lock_file(tmp_path, SPECS["siblings"]), asyncio.Barrier(2)
    for name in ("notes", "tags"):
        project.on(f"{name}/05-modules-1", report=need("dependency", packages=[f"for-{name}"]))
        project.on(f"{name}/18-accept-1", do=lambda _: both.wait())  # So the second meets the first in the queue.
    project.run(phases=["build"])
    assert project.accepted() == ["notes", "tags"]
    assert project.show("packages.lock", RELEASE) == lock_of(["for-notes", "for-tags"])
    assert not [key for key in project.keys if "merge" in key]
    assert project.show("index.txt", f"{RELEASE}^2") == "notes.json\ntags.json\n"  # Already so in the lane.


def test_dependencies_that_a_person_changed_on_a_lane_are_not_dropped(at):
    project = at("notes/4")
    project.commit({"packages.txt": "mine\n"}, "feature/notes")
    project.commit({"packages.txt": "theirs\n"})
    assert "changed by hand on feature/notes" in project.question().title
    assert project.show("packages.txt") == "mine\n"


def assert_regenerated(repo, commit):
    def show(path):
        return repo.run("show", f"{commit}:{path}").stdout

    declared = (path.removeprefix("app/") for path in repo.files(commit) if re.fullmatch(r"app/.*\.json", path))
    assert sorted(show("index.txt").split()) == sorted(declared)
    if packages := show("packages.txt").split():
        assert show("packages.lock") == lock_of(packages)


def assert_only_its_own(repo, old, new, name):
    lines = (line for line in repo.diff(old, new, ["."], "-U0").splitlines() if line.startswith(("+", "-")))
    assert set(re.findall(r"list\d+", "\n".join(lines).lower())) <= {name}


@pytest.mark.full
def test_24_features_land_through_conflicts_dependencies_and_send_backs(tmp_path, monkeypatch):
    draw, green, measure = random.Random(5), set(), accept.measure_whole
    depends = graph(draw, 24, roots=8)
    names = list(depends)
    project = with_lock_file(tmp_path / "project", spec_of(depends, screens=names[:2]))
    project.settings(lanes=8, gates=3)
    sharing, adding = [*names[2:4], *draw.sample(names[4:], 4)], [*names[4:6], *draw.sample(names[6:], 4)]
    reviewed, audited, used = (draw.sample(names, 2) for _ in range(3))
    together = asyncio.Barrier(4)  # These start from one commit, so they are sure to collide.

    def append(name):
        def do(order):
            path = order.folder / SHARED
            path.write_text(f"{path.read_text()}{name.upper()} = 1\n")

        return do

    def keep_both(order):
        path = order.folder / SHARED
        path.write_text(re.sub(r"(?m)^[<=>]{7}.*\n", "", path.read_text()))

    async def measure_and_note(run, bench, scope, commits):
        verdicts = await measure(run, bench, scope, commits)
        green.update(() if any(verdict.fault for verdict in verdicts) else commits.values())
        return verdicts

    monkeypatch.setattr(accept, "measure_whole", measure_and_note)
    project.on("*-merge-*", do=keep_both)
    for name in names[2:6]:
        project.on(f"{name}/02-walk-1", do=lambda _: together.wait())
    for name in sharing:
        project.on(f"{name}/03-schemas-1", do=append(name))
    for name in adding:
        project.on(f"{name}/05-modules-1", report=need("dependency", packages=[f"for-{name}"]))
    for name in reviewed:
        project.on(f"{name}/18-accept-1", report=finding("The list is unsorted", checkpoint=6))
    for name in audited:
        project.on(f"{name}/08-audit-1", report=finding("Anyone may flood the list"))
    for name in used:
        project.on(f"{name}/09-use-cases-1", report=need("earlier-work", checkpoint=5))
    project.run()

    assert project.accepted() == [*names, "_sweep"]
    assert all(project.task(name).history(outcome="sent back") for name in (*reviewed, *audited, *used))
    assert any(project.task(name).history(stage="merge", outcome="passed") for name in sharing)
    assert sorted(re.findall(r"LIST\d+", project.show(SHARED, RELEASE))) == sorted(map(str.upper, sharing))
    assert project.show("packages.lock", RELEASE) == lock_of([f"for-{name}" for name in adding])
    for repo, landed in ((project.backend, names), (project.frontend, names[:2])):
        log = repo.git("log", "--first-parent", "--format=%H %(trailers:key=spec,valueonly,separator=%x20)", RELEASE)
        landings = dict(line.split(" 1.0.0#") for line in log.splitlines() if "#" in line)
        assert sorted(landings.values()) == sorted(landed)
        assert len(log.splitlines()) == len(landed) + 1
        assert landings.keys() <= green  # Every gate passed on these very commits.
        for commit, name in landings.items():
            if repo is project.backend:
                assert_regenerated(repo, commit)
            assert_only_its_own(repo, f"{commit}^", commit, name)
        for line in repo.git("log", "--no-merges", "--min-parents=1", "--format=%H %P", RELEASE).splitlines():
            commit, parent = line.split()
            [name] = re.findall(r"spec: 1.0.0#(\w+)", repo.git("log", "-1", "--format=%B", commit))
            assert_only_its_own(repo, parent, commit, name)
