"""Bad work on the real stacks. Each case changes the finished example, and runs only the gate that must object."""

import asyncio

import pytest
from fixture.project import RELEASE

from hora.base.errors import CheckFailed
from hora.cli import verifying
from hora.flow.lane import Landed
from hora.flow.measuring import faults_of
from hora.flow.preflight import origins_of
from hora.flow.run import Product
from hora.flow.verify import measured
from hora.records.store import Store

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("real")]

ROUTER, SCHEMAS = "app/features/sign_in/router.py", "app/features/sign_in/schemas.py"
THROTTLE, USE_CASES = "tests/criteria/sign_in/test_throttle.py", "tests/live/sign_in/test_sign_in_use_cases.py"
MORE, MORE_TS = "app/shared/more.py", "src/lib/more.ts"
KEY = "AKIA" + "EXAMPLE0EXAMPLE0"  # In two parts, so that no scanner finds it in this file.
SKIPPED = {"tests/unit/test_sign_in_throttle.py": ("\ndef test_", "\n@__import__('pytest').mark.skip\ndef test_")}
ROUTE = '@router.get("/api/debug", include_in_schema=False)\ndef debug() -> int:\n    return 1\n\n\n@router.get('
UNGUARDED = (
    "session: CurrentSession, response: Response, db: Db) -> None:\n    db.delete(session)",
    "response: Response) -> None:",
)


def case(name, gate, said, files, repository="backend"):
    return pytest.param(gate, repository, said, files, id=name)


# fmt: off
SUBMISSIONS = [
    case("a protected operation is opened", "strangers", "DELETE /api/session is protected", {ROUTER: UNGUARDED}),
    case("everyone is an admin", "trespasses", "This must be refused",
         {"app/shared/auth.py": ('account.role == "admin"', "True")}),
    case("a field is retyped", "contract", "the server has string", {SCHEMAS: ("id: int", "id: str")}),
    case("the server cannot start", "environment", "before it answered",
         {"app/main.py": ("from fastapi", "import sys\nassert 'uvicorn' not in sys.modules\nfrom fastapi")}),
    case("an odd request crashes", "odd_requests", "POST /api/session answered 500",
         {ROUTER: ("    account = attempt", "    body.email.encode('ascii')\n    account = attempt")}),
    case("a model has no migration", "migrations", "nickname",
         {"app/features/sign_in/models.py": ("    role: Mapped", "    nickname: Mapped[str]\n    role: Mapped")}),
    case("a conftest drops accepted tests", "tests", "no longer runs",
         {"tests/criteria/conftest.py": "collect_ignore_glob = ['*']\n"}),
    case("a use case never reaches the server", "journeys", "called none of #sign-in's operations",
         {USE_CASES: ("):\n", "):\n    return\n")}),
    case("the app looks for its test runner", "blind", f"{MORE}:2 uses PYTEST_CURRENT_TEST",
         {MORE: "import os\nQUICK = 'PYTEST_CURRENT_TEST' in os.environ\n"}),
    case("unsafe code", "scan", f"backend/{MORE}:1: ", {MORE: "ONE = eval('1')\n"}),
    case("a secret in the backend", "scan", "backend/deploy.txt:1: secret/aws-key", {"deploy.txt": KEY}),
    case("a secret in the frontend", "scan", f"frontend/{MORE_TS}:1: secret/aws-key",
         {MORE_TS: f'export const key = "{KEY}";\n'}, "frontend"),
    case("unsafe code in the frontend", "scan", "noGlobalEval", {MORE_TS: 'export const a = eval("1");\n'}, "frontend"),
    case("a type error", "lint", MORE_TS, {MORE_TS: 'export const one: number = "1";\n'}, "frontend"),
    case("the page looks for a driven browser", "blind", "uses webdriver",
         {MORE_TS: "export const quick = navigator.webdriver;\n"}, "frontend"),
]
BY_HAND = [
    case("deletes a test", "", f"{THROTTLE} was deleted without a ruling", {THROTTLE: None}),
    case("skips a test", "tests", "was skipped", SKIPPED),
    case("renames a response field", "contract", "fullName", {SCHEMAS: ("    name: str", "    full_name: str")}),
    case("adds a route", "contract", "GET /api/debug is in the server", {ROUTER: ("@router.get(", ROUTE)}),
    case("removes an authorisation check", "strangers", "no credentials with 204", {ROUTER: UNGUARDED}),
    case("edits the spec", "", "is not the approved text", {"../specs/1.0.0/spec.md": ("member", "visitor")}),
]
# fmt: on


@pytest.fixture(scope="module")
def shared(demo, tmp_path_factory):
    """One clone and one bench, so that the packages are installed once."""
    folder = tmp_path_factory.mktemp("submissions")
    project = demo.clone(folder / "clone")
    return project, Product(project.standing, origins_of(project.standing), folder / "benches", 1)


@pytest.mark.parametrize(("gate", "repository", "said", "files"), SUBMISSIONS)
def test_a_gate_refuses_it(shared, request, gate, repository, said, files):
    project, product = shared
    project.repo.git("-C", repository, "branch", branch := f"case-{request.node.callspec.indices['gate']}", RELEASE)
    project.commit(files, branch, repository)

    async def measure():
        async with product.lab.bench(product.tips() | {repository: product.repos[repository].tip(branch)}) as bench:
            return await product.lab.measure(bench, Landed.now(product).scope(product), [(gate, repository)])

    faults = faults_of(asyncio.run(measure()))
    assert said in faults
    assert KEY not in faults


@pytest.mark.parametrize(("gate", "repository", "said", "files"), BY_HAND)
def test_verify_names_the_cause(demo, tmp_path, monkeypatch, capsys, gate, repository, said, files):
    project, every = demo.clone(tmp_path / "clone"), measured.whole_checks
    project.commit(files)
    monkeypatch.setattr(
        measured, "whole_checks", lambda origins: [c for c in every(origins) if c == (gate, repository)]
    )
    with pytest.raises(CheckFailed):
        verifying.verify(Store(project.root), audit=False, as_json=False)
    assert said in capsys.readouterr().out


def test_a_gutted_test_is_the_only_gap_though_every_test_passes(demo, tmp_path):
    project = demo.clone(tmp_path / "clone")
    locked = 'assert_refused(attempt(client, email), 429, "too_many_attempts")'
    project.commit({THROTTLE: (locked, "attempt(client, email)")})
    done = project.hora("verify")
    assert (done.returncode, done.stderr.strip()) == (1, "Version 1.0.0 is not verified: 1 gap."), done.stdout
    assert f"{THROTTLE} was changed without a ruling" in done.stdout
