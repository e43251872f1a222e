"""What the flow gives an agent, and what it gets back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from hora.base.errors import Paused

Role = Literal["planner", "implementer", "test-writer", "reviewer"]


@dataclass(frozen=True)
class Order:
    """Everything that a worker with no other context needs."""

    key: str  # `<feature>/<checkpoint>-<stage>[-<unit>]-<attempt>`: the same in every run of a project.
    id: str  # The key and a digest of what the order rests on, so a late report on an older order is told apart.
    role: Role
    title: str
    standing: str  # Text that many orders share. It goes first, for prompt caching.
    task: str
    schema: dict[str, Any]  # JSON Schema of the report.
    folder: Path  # Where the worker works. It is inside `bench`.
    bench: Path  # Holds every repository, and the scratch space of the worker's own check.
    readable: tuple[Path, ...] = ()  # Folders outside the bench that the order points to.
    # Records what a try cost that the service cut short. It may raise `Paused`, to forbid another.
    charge: Callable[["Usage"], None] = field(default=lambda _: None, compare=False, repr=False)

    @property
    def read_only(self) -> bool:
        return self.role in ("planner", "reviewer")


@dataclass(frozen=True)
class Usage:
    """What a call took. `None` is unknown, which is not zero."""

    tokens: int | None = None
    dollars: float | None = None


@dataclass(frozen=True)
class Reply:
    report: Any  # As the worker gave it. The flow validates it.
    usage: Usage = field(default_factory=Usage)
    seconds: float | None = None  # The worker's time, where the agent knows it better than our clock does.
    replayed: bool = False


class WorkerFailed(Exception):
    """The worker died, stalled or gave no report. This counts as a failed attempt."""

    def __init__(self, cause: str, usage: Usage | None = None) -> None:
        super().__init__(cause)
        self.usage = usage or Usage()


class ServicePaused(Paused):
    """The service or the account stopped the worker. This costs no attempt, though it may have cost money."""

    def __init__(self, message: str, usage: Usage, resets_at: float | None = None) -> None:
        super().__init__(message)
        self.usage, self.resets_at = usage, resets_at


class Agent(Protocol):
    name: str
    live: bool  # Whether a model does the work now, and so needs the stack's tools installed on its bench.

    async def run(self, order: Order) -> Reply:
        """Leaves the work in `order.folder`. Cancelling the call stops the worker.

        Raises `WorkerFailed`, `HoraError` for a missing login, or `ServicePaused` for a usage limit.
        """
        ...
