"""A hotfix's steps, as rows like the 18 checkpoints', so that the same code runs them."""

from hora.flow.checkpoints import STAGES, Checkpoint, Stage
from hora.flow.standing import Step
from hora.records.hotfixes import Hotfix


def _row(number: int, title: str, *stages: Stage) -> Checkpoint:
    return Checkpoint(number, title, "acceptance", (), stages)


ADMIT = _row(1, "Admit")
REPRODUCE = _row(2, "Reproduce", Stage("reproduce", "test-writer", gates=("reproduction.reproduces", "blind", "lint")))
FIX = _row(3, "Fix", Stage("fix", "implementer", gates=("reproduction.mended", "tests", "blind", "lint")))
FIX_BENEATH = _row(3, "Fix", Stage("fix", "implementer", gates=("tests", "blind", "lint")))  # The test is elsewhere.
AUDIT = _row(4, "Security audit", STAGES["audit"])
SUITES = _row(5, "All suites")
LAND = _row(6, "Land")

# The kinds of work whose skills each stage borrows.
SKILLS: dict[str, dict[str, tuple[str, ...]]] = {
    "backend": {"reproduce": ("tests",), "fix": ("api",)},
    "frontend": {"reproduce": ("browser-tests",), "fix": ("ui", "wire")},
}


def step_of(hotfix: Hotfix, row: Checkpoint, repository: str = "") -> Step:
    return Step(hotfix.feature, row, repository, str(row.number))


def fixes_of(hotfix: Hotfix) -> list[Step]:
    """The backend comes first, and the last repository holds the test."""
    names = hotfix.listed("repositories")
    return [Step(hotfix.feature, FIX if name == names[-1] else FIX_BENEATH, name, f"3@{name}") for name in names]
