"""What one run of the engine works with, and the ways in which a step of it can end early."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from hora.agents.mailbox import Mailbox
from hora.agents.order import Agent
from hora.agents.replay import Recording
from hora.flow.settings import Settings
from hora.flow.standing import Standing, Step, is_released
from hora.gates.lab import Lab
from hora.records.landed import Contracts
from hora.records.store import Store
from hora.repos.git import Repo
from hora.stack.handbook import Origin


@dataclass(frozen=True)
class Event:
    kind: Literal["working", "passed", "skipped", "failed", "sent back", "asked", "note"]
    text: str
    feature: str = ""
    step: str = ""


class Rejected(Exception):
    """The attempt failed. The message goes to the next worker."""


class Parked(Exception):
    """A question was written, and the feature waits for its answer."""


class Closed(Exception):
    """The desk gives out no more orders for now. The step is taken up again where it stands."""


class SendBack(Exception):
    def __init__(
        self, to: int | list[tuple[str, int]], reason: str, *, repository: str = "", quiet: bool = False
    ) -> None:
        """`to` is a checkpoint, or pairs of a feature (nothing for this one) and a checkpoint. `repository` picks
        among frontends. With `quiet`, the gates run again but no worker is told to change anything."""
        super().__init__(reason)
        self.targets = [("", to)] if isinstance(to, int) else to
        self.repository, self.quiet = repository, quiet


@dataclass
class Session:
    """What is there before a spec is."""

    store: Store
    settings: Settings
    agent: Agent
    tell: Callable[[Event], None]
    recording: Recording | None = None
    calls: asyncio.Semaphore = field(init=False)

    def __post_init__(self) -> None:
        self.calls = asyncio.Semaphore(self.settings.workers)
        self.mailbox = Mailbox(self.store.cache / "mailbox")


class Product:
    """The repositories, and benches to run them on. It has no agent."""

    def __init__(self, standing: Standing, origins: dict[str, Origin], benches: Path, size: int) -> None:
        self.standing, self.origins = standing, origins
        self.store, self.spec = standing.store, standing.spec
        self.release = f"release/{standing.version}"
        self.repos = {each.name: Repo(self.store.root / each.directory) for each in self.spec.repositories}
        self.contracts = Contracts(self.store, standing.versions)
        self.lab = Lab(benches, self.repos, origins, size)

    def twins(self, name: str) -> list[str]:
        """The parts of the spec's layout that are in this one's git repository, itself included."""
        return [other for other, repo in self.repos.items() if repo.path == self.repos[name].path]

    def tips(self) -> dict[str, str]:
        return {name: repo.tip(self.release) if repo.exists else "" for name, repo in self.repos.items()}

    def found_tip(self, name: str) -> str:
        """For readers. A fresh clone has only the remote's branch, and a git host may delete that once it is merged."""
        repo, version = self.repos[name], self.spec.version
        tags = (f"tags/accepted/{version}", f"tags/{version}") if is_released(self.store, version) else ()
        refs = (f"heads/{self.release}", f"remotes/origin/{self.release}", *tags) if repo.exists else ()
        return next(filter(None, (repo.resolve(f"refs/{ref}^{{commit}}") for ref in refs)), "")


class Run(Product):
    def __init__(self, session: Session, standing: Standing, origins: dict[str, Origin]) -> None:
        super().__init__(standing, origins, session.store.cache / "gates", session.settings.gates)
        self.session, self.settings, self.tell = session, session.settings, session.tell
        self.queue = asyncio.Lock()  # Held while a feature lands.
        self.running: dict[asyncio.Task[None], Step] = {}
        self.skills: dict[str, list[tuple[str, str]]] = {}  # For each kind of work: names and texts.
