"""The 18 checkpoints, as one table. `build.pass_checkpoint` runs any row of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal

from hora.spec.model import Feature

if TYPE_CHECKING:
    from hora.agents.order import Role

Side = Literal["spec", "backend", "frontend", "acceptance"]
SIDES = ("backend", "frontend")  # Those that have code of their own.


@dataclass(frozen=True)
class Stage:
    """One worker's part of a checkpoint, followed by the gates that measure it."""

    name: str  # Also the name of its prompt.
    role: "Role"
    work: str = ""  # The kind of work, to which skills are matched.
    gates: tuple[str, ...] = ()
    judge: str = ""  # The function in `judges` that reads the report.
    lazy: bool = False  # The gates run first, and a worker is called only if they fail.
    lazy_if: Callable[[Feature], bool] = lambda _: False
    units: Literal["", "operations", "screens"] = ""
    only_if: Literal["", "criteria", "use cases", "unproven", "redraft"] = ""


@dataclass(frozen=True)
class Subject:
    """A feature as one repository sees it."""

    feature: Feature
    repository: str  # Nothing if the project has none of this side.
    proves: tuple[str, ...]  # The ids that are assigned to the repository.

    @property
    def screens(self) -> list[str]:
        return [screen.name for screen in self.feature.screens if self.repository in screen.targets]

    @property
    def calls(self) -> bool:
        return any(screen.calls for screen in self.feature.screens if self.repository in screen.targets)


@dataclass(frozen=True)
class Checkpoint:
    number: int
    title: str
    side: Side
    needs: tuple[int, ...]
    stages: tuple[Stage, ...]
    applies: Callable[[Subject], object] = lambda _: True
    otherwise: str = ""  # Why it does not apply.
    reads: Literal["", "all", "use_cases", "api", "screens", "criteria"] = ""  # The part of the spec that reopens it.
    tells: tuple[int, ...] = ()  # Later checkpoints whose workers must also hear why it was sent back.


def _only_tables(feature: Feature) -> bool:
    return bool(feature.tables and not feature.operations and not feature.jobs)


_NO_SCREEN, _NO_CALL = "no screen is declared", "no screen calls an operation"
_BREAKS = Stage(
    "breaks",
    "test-writer",
    "Supplying small changes that break a behaviour, to see its tests catch them",
    ("seen_to_fail.catches_breaks",),
    "breaks",
    only_if="unproven",
)

CONTRACT = Stage("contract", "planner", "Drafting a feature's API contract", judge="contract", only_if="redraft")
ASSIGN = Stage("assign", "planner", "Deciding which repository must prove each criterion", judge="assignments")
# Its gates are only lent to the worker. The stage that disputed the test measures the result.
AMEND = Stage(
    "amend", "test-writer", "Changing an existing test that is said to contradict the spec", ("tests", "lint")
)
RULING = Stage("ruling", "reviewer", "Ruling on a change to a frozen test or to runner configuration")
MERGE = Stage("merge", "implementer", "Resolving a merge conflict between two features")
SWEEP_AUDIT = Stage("sweep", "reviewer", "The security audit of a whole version's repositories", judge="findings")

# fmt: off
CHECKPOINTS = (
    Checkpoint(1, "Confirm the spec", "spec", (), reads="all", stages=(
        Stage("confirm", "reviewer", "Reviewing whether a spec's criteria can be observed", judge="observable"),
    )),
    Checkpoint(2, "Use cases against the spec", "spec", (1,), reads="use_cases", stages=(
        Stage("walk", "reviewer", "Mapping a spec's use cases to its operations and screens", judge="walk",
              only_if="use cases"),
    )),
    Checkpoint(3, "DB and API schemas", "backend", (2,), reads="api", tells=(6,),
               applies=lambda s: s.feature.tables or s.feature.operations,
               otherwise="no table or operation is declared", stages=(
        CONTRACT,
        Stage("schemas", "implementer", "Backend: tables, migrations, seed data and the API's schemas",
              ("migrations", "contract", "tables", "lint"), units="operations"),
    )),
    Checkpoint(4, "Stub API", "backend", (3,),
               applies=lambda s: s.feature.operations, otherwise="no operation is declared", stages=(
        Stage("stub", "implementer", "Backend: the stub API", ("stub",), lazy=True),
    )),
    Checkpoint(5, "Modules", "backend", (4,),
               applies=lambda s: not _only_tables(s.feature), otherwise="only tables are declared", stages=(
        Stage("modules", "implementer", "Backend: the modules that operations rest on, with unit tests",
              ("tests", "lint"), "inventory", units="operations"),
    )),
    Checkpoint(6, "Actual API", "backend", (5,), reads="criteria",
               applies=lambda s: s.proves or s.feature.operations,
               otherwise="no backend criterion or operation is declared", stages=(
        Stage("tests", "test-writer", "Backend: writing the tests of acceptance criteria",
              ("seen_to_fail.fails_on_stub", "blind", "lint"), only_if="criteria"),
        Stage("api", "implementer", "Backend: implementing operations, with their sign-in and authorisation",
              ("tests", "criteria", "contract", "blind", "lint"), units="operations", lazy_if=_only_tables),
        _BREAKS,
    )),
    Checkpoint(7, "Worker", "backend", (6,),
               applies=lambda s: s.feature.jobs, otherwise="no job is declared", stages=(
        Stage("job-tests", "test-writer", "Backend: writing live tests of background jobs",
              ("jobs.jobs_wait", "lint")),
        Stage("jobs", "implementer", "Backend: background jobs", ("jobs.jobs_run", "tests", "lint"), lazy=True),
    )),
    Checkpoint(8, "Security audit", "backend", (7,), stages=(
        Stage("secure", "implementer", "Backend: fixing security findings, in sign-in and authorisation too",
              ("odd_requests", "strangers", "trespasses", "tests", "scan", "contract", "lint"), lazy=True),
        Stage("audit", "reviewer", "The security audit of a feature's backend", ("trespasses.drafted",), "audit"),
    )),
    Checkpoint(9, "Use cases against the API", "backend", (8,),
               applies=lambda s: s.feature.use_cases, otherwise="no use case is declared", stages=(
        Stage("use-cases", "test-writer", "Backend: writing use cases as live tests over HTTP",
              ("journeys", "tests.live_tests", "lint")),
    )),
    Checkpoint(10, "Open the frontend", "frontend", (4,), reads="screens",
               applies=lambda s: s.screens, otherwise=_NO_SCREEN, stages=(
        Stage("routes", "implementer", "Frontend: adding a feature's routes and navigation", ("routes", "lint")),
    )),
    Checkpoint(11, "Use cases against the screens", "frontend", (4,), reads="screens", tells=(15,),
               applies=lambda s: s.screens, otherwise=_NO_SCREEN, stages=(
        Stage("design", "planner", "Designing screens, their wording and their states", judge="design"),
        Stage("paths", "reviewer", "Reviewing a screen design against the use cases", judge="paths"),
    )),
    Checkpoint(12, "Components", "frontend", (10, 11), applies=lambda s: s.screens, otherwise=_NO_SCREEN, stages=(
        Stage("components", "implementer", "Frontend: building good-looking, accessible components",
              ("tests", "lint"), "inventory", units="screens"),
    )),
    Checkpoint(13, "Frontend modules", "frontend", (12,), applies=lambda s: s.calls, otherwise=_NO_CALL, stages=(
        Stage("logic", "implementer", "Frontend: shared logic and error messages",
              ("tests", "messages", "lint"), "inventory"),
    )),
    Checkpoint(14, "API client", "frontend", (13,), applies=lambda s: s.calls, otherwise=_NO_CALL, stages=(
        Stage("client", "implementer", "Frontend: the typed API client and its tests", ("client", "tests", "lint")),
    )),
    Checkpoint(15, "UI", "frontend", (14,), applies=lambda s: s.screens, otherwise=_NO_SCREEN, stages=(
        Stage("ui", "implementer", "Frontend: building screens, forms and their states, with visual design, "
              "accessibility and session handling", ("screens", "tests", "lint"), units="screens"),
    )),
    Checkpoint(16, "Wire the data in", "frontend", (9, 15), reads="criteria",
               applies=lambda s: s.proves or s.screens, otherwise="no frontend criterion or screen is declared",
               stages=(
        Stage("browser-tests", "test-writer", "Frontend: writing browser tests of criteria and use cases",
              ("seen_to_fail.fails_on_stub", "seen_to_fail.names_use_cases", "blind", "lint"), only_if="criteria"),
        Stage("wire", "implementer", "Frontend: wiring screens to the real API",
              ("tests.live_tests", "screens", "tests", "criteria", "journeys", "blind", "lint"), lazy=True),
        _BREAKS,
    )),
    Checkpoint(17, "Local environment", "acceptance", (9, 16),
               applies=lambda s: s.repository, otherwise="the project has no server", stages=(
        Stage("environment", "implementer", "The local environment: seed data, roles and starting all services",
              ("environment", "lint"), lazy=True),
    )),
    Checkpoint(18, "Acceptance", "acceptance", (17,), reads="all", stages=(
        Stage("accept", "reviewer", "The acceptance review of a feature's diff and screenshots", judge="findings"),
    )),
)
# fmt: on

SWEEP_CHECKPOINTS = (6, 16, 18)  # The sweep is a feature whose criteria are the version's own.

# What checkpoint 18 measures on the commits that will land, and setup on the baseline. Slow ones go first.
WHOLE_PRODUCT = {
    "code": ("tests", "lint", "scan", "criteria", "journeys", "blind"),
    "frontend": ("tests.live_tests", "tests", "lint", "scan", "criteria", "journeys", "blind"),
    "backend": (
        *("tests.live_tests", "tests", "migrations", "contract", "strangers", "environment"),
        *("odd_requests", "trespasses", "lint", "scan", "criteria", "journeys", "blind"),
    ),
}
REUSABLE = ("lint", "screens")  # Before 18, a pass of these holds for as long as the files are the same.

STAGES = {s.name: s for s in (*(s for c in CHECKPOINTS for s in c.stages), ASSIGN, AMEND, RULING, MERGE, SWEEP_AUDIT)}


@cache
def rests_on(number: int) -> frozenset[int]:
    """Every checkpoint that this one needs, directly or not."""
    needs = CHECKPOINTS[number - 1].needs
    return frozenset(needs).union(*map(rests_on, needs))
