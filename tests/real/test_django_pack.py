"""The django pack: its baseline passes, and so does an app made of its skills' examples."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from hora.flow.checkpoints import WHOLE_PRODUCT
from hora.gates.runner import Job, run_job
from hora.gates.verdict import Promise, Scope
from hora.spec.model import Feature, Item, Operation
from hora.stack import processes
from hora.stack.databases import with_database
from hora.stack.handbook import load_handbook
from hora.stack.packs import find_pack

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("django")]

SAMPLE = Path(__file__).with_name("django_sample")  # A spec, and the parts of the app that no skill shows.
CRITERIA = ("ac_3f9a1c", "ac_82c4d7", "ac_5be019")


def hora(*arguments, cwd):
    command = [Path(sys.executable).with_name("hora"), *arguments]
    done = subprocess.run(command, cwd=cwd, input="y\n" * 20, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module", params=["SQLite", "PostgreSQL"])
def project(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("django") / "shelf"
    hora("init", root, "--pack", "common", "--pack", "django", "--pack", "support", cwd=root.parent)
    (root / "specs/1.0.0/spec.md").write_text((SAMPLE / "spec.md").read_text().replace("SQLite", request.param))
    hora("spec", "approve", cwd=root)
    output = hora("setup", "--agent", "replay", "--record", tmp_path_factory.mktemp("empty"), cwd=root)
    return root, request.param, output


@pytest.fixture(scope="module")
def backend(project, tmp_path_factory):
    root, database, _ = project
    origin = with_database(root, load_handbook(root).origins["django"], [(database, "")])
    path = tmp_path_factory.mktemp("bench") / "backend"
    subprocess.run(["git", "clone", "--quiet", root / "backend", path], check=True)
    shutil.copytree(SAMPLE / "app", path / "app", dirs_exist_ok=True)
    shutil.copy(SAMPLE / "sessions.py", path / "tests/unit/test_sessions.py")
    skills = {each.parent.name: each.read_text() for each in find_pack("django").folder.glob("skills/*/SKILL.md")}
    files = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", "".join(skills.values()), re.DOTALL))
    [files["hora/roles.json"]] = re.findall(r"```json\n(.*?)```", skills["django-sign-in"], re.DOTALL)
    for name, text in (files | {f"app/features/{app}/__init__.py": "" for app in ("accounts", "loans")}).items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text)
    checkout = processes.Checkout("backend", path, origin)
    processes.run(checkout, "install", {})
    with pytest.raises(processes.CommandFailed, match=r"(?s)disagree.*Create model Loan"):
        processes.run(checkout, "migrate", {"HORA_DATA": str(tmp_path_factory.mktemp("data"))})
    subprocess.run([".venv/bin/python", "manage.py", "makemigrations", "--no-input"], cwd=path, check=True)
    processes.run(checkout, "regenerate", {})
    return checkout


def measure(backend, *gates, **scope):
    contract = json.loads((SAMPLE / "operations.json").read_text())
    contract = {"graphql": (SAMPLE / "schema.graphql").read_text(), "path": "/api/graphql", "operations": contract}
    feature = Feature(
        *("loans", "Loans", "", ("backend",)),
        use_cases=(Item("uc_07be42", ""),),
        criteria=tuple(Item(each, "") for each in CRITERIA),
        jobs=(Item("job_51d0aa", ""),),
        operations=tuple(Operation(name, "mutation", "") for name in contract["operations"]),
    )
    own = Promise(feature, dict.fromkeys(CRITERIA, "backend"), contract)
    whole = replace(Scope({"backend": backend.origin}, contract, own, whole=True), **scope)
    verdicts = run_job(Job(whole, backend.path.parent, tuple((gate, "backend") for gate in gates), ""))
    assert [verdict.fault for verdict in verdicts if verdict.fault] == []
    return verdicts


def test_the_baseline_passes(project):
    assert "✓ Baseline of backend" in project[2]


def test_the_examples_pass_the_gates_of_a_landing(backend):
    measure(backend, *WHOLE_PRODUCT["backend"], "stub", "jobs.jobs_wait", "jobs.jobs_run")


def test_the_example_tests_fail_on_the_stub_or_on_a_broken_migration(backend):
    [stubbed] = measure(backend, "seen_to_fail.fails_on_stub", unproven=CRITERIA)
    weakened = {"path": "app/features/loans/migrations/0001_initial.py", "find": '__gte", 1', "replace": '__gte", 0'}
    [broken] = measure(
        backend, "seen_to_fail.catches_breaks", unproven=CRITERIA[2:], breaks=({"id": CRITERIA[2], **weakened},)
    )
    assert (*stubbed.facts["seen"], *broken.facts["seen"]) == CRITERIA


def test_coverage_and_imports_name_files_from_the_root(backend):
    service = "app/features/loans/service.py"
    assert f'filename="{service}"'.encode() in processes.produce(backend, "coverage", {})[0]
    assert "app/features/loans/models.py" in json.loads(processes.produce(backend, "imports", {})[0])[service]
