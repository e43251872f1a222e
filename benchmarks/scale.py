"""Large projects, in real time: the engine's own work, and memory."""

import resource
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from fixture.honest import fragment, write
from fixture.project import Project

from benchmarks.simulation import Outcome, simulate, spec_of
from benchmarks.stand_ins import Waits
from hora.flow.approval import unapproved
from hora.flow.going_back import lay_out
from hora.flow.interview.draft import Draft
from hora.gates.junit import read_cases
from hora.records.approvals import Approvals
from hora.records.landed import Contracts, save_accepted_tests

BUILT = 3  # The features whose building is timed.
_PROSE = " Each text is kept as it was typed, and is shown to whoever asks for the list." * 16  # 1 MB at 500.


@dataclass
class Scale:
    outcome: Outcome
    megabytes: float


def _approve_at_once(project: Project) -> None:
    standing = project.standing
    approvals = Approvals(standing.store, standing.version)
    with mock.patch.object(standing.store, "save") as save:
        for section in unapproved(Draft.of(standing)):
            approvals.add(section.key, section.title, section.digest, "The benchmark", "typed", section.text)
    for name in {call.args[0] for call in save.call_args_list}:
        standing.store.save(name)


def _accept_by_copy(project: Project, names: list[str]) -> None:
    """Gives each feature the records that building f0 left, as if it had been built too."""
    standing = project.standing
    store, model = standing.store, standing.task("f0")
    contracts = Contracts(store, standing.versions)
    for name in names:
        task, own = standing.task(name), standing.features[name]
        lay_out(standing, name)
        for item, entry in zip((*own.use_cases, *own.criteria), model.criteria().values(), strict=True):
            task.assign(item.id, item.text, entry["repository"])
        for step in standing.steps(name):
            tick = model.tick(step.key)
            task.tick(step.key).set(tick.text, tick.fields | {"spec": standing.digest(step)}, True)
        task.page.parts += [part for part in model.page.parts if part.title in ("Calls", "History")]
        task.save()
        contracts.save_draft(name, fragment(name))
        contracts.land(name)
        for record in ("acceptance/1.0.0/{}.md", "designs/1.0.0/{}.frontend.md"):
            store.write(record.format(name), store.read(record.format("f0")))
    store.commit("Copy the records")


def grown(root: Path, features: int, files: int, unbuilt: int = BUILT) -> Project:
    """A project with all but `unbuilt` features accepted, and this many more files and tests in its backend."""
    names = [f"f{n}" for n in range(features)]
    project = Project.create(root, spec_of({"f0": []}, _PROSE))
    simulate(root, Waits(0), 4, phases=["build"])
    project.write({"specs/1.0.0/spec.md": spec_of({"f0": []} | {name: ["f0"] for name in names[1:]}, _PROSE)})
    _approve_at_once(project)
    _accept_by_copy(project, names[1 + unbuilt :])
    kinds = ("app", "tests/unit")
    write(project.backend.path, {f"{kinds[n % 2]}/part{n // 100}/m{n}.py": f"N = {n}\n" for n in range(files)})
    project.backend.commit_paths(["."], "Grow")
    save_accepted_tests(project.standing.store, "backend", (f"test test_number_{n}" for n in range(files)))
    return project


def measure_scale(root: Path, features: int, files: int) -> Scale:
    grown(root, features, files)
    outcome = simulate(root, Waits(0), 4, phases=["build"])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Scale(outcome, peak / (1e6 if sys.platform == "darwin" else 1e3))


def time_report(tests: int) -> float:
    """Processor time to read a JUnit report."""
    cases = "".join(f'<testcase classname="m{n // 20}" name="test_ac_{n:06x}" time="0.01"/>' for n in range(tests))
    report, started = f"<testsuites><testsuite>{cases}</testsuite></testsuites>".encode(), time.process_time()
    assert sum(len(case.ids) for case in read_cases(report, "^AssertionError")) == tests
    return time.process_time() - started
