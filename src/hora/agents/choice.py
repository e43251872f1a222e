"""From the names in the settings to the agent that a run uses. A client's code is loaded only if it is chosen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from hora.agents.order import Agent, Order, Reply, Role
from hora.agents.patience import PatientAgent
from hora.agents.replay import Recording, ReplayAgent
from hora.base.errors import HoraError

CLIENTS = {"claude": "Claude", "codex": "Codex", "acp": "ACP agent"}  # With the names that a person reads.


class Client(Agent, Protocol):
    """An agent that starts a vendor's program."""

    def login_problem(self) -> str | None:
        """Why no order could run, with the remedy. No model is called, so a revoked key is not noticed."""
        ...


@dataclass(frozen=True)
class Choice:
    agent: str = "claude"
    agents: Mapping[Role, str] = field(default_factory=dict)  # For the roles that do not use `agent`.
    models: Mapping[Role, str] = field(default_factory=dict)
    acp_command: Sequence[str] = ()
    acp_login: Sequence[str] = ()
    order_minutes: float = 30

    def __post_init__(self) -> None:
        if self.agent not in (*CLIENTS, "editor", "replay"):
            raise HoraError(f"There is no agent called {self.agent!r}. Use claude, codex, acp, editor or replay.")
        for role, name in self.agents.items():
            if name not in CLIENTS:
                raise HoraError(f"The {role} cannot be {name!r}. Under [agents], use claude, codex or acp.")

    def build(self, recording: Recording | None, editor: Callable[[], Agent], tell: Callable[[str], None]) -> Agent:
        """`tell` hears of each wait for a usage limit."""
        if self.agent == "replay":
            if recording is None:
                raise HoraError("The replay agent needs a recording. Name its folder with `--record DIR`.")
            if not recording.path.is_dir():
                raise HoraError(f"There is no recording at {recording.path}. Check the folder that `--record` names.")
            return ReplayAgent(recording)
        clients = {name: PatientAgent(self._client(name), tell) for name in self._clients()}
        live = editor() if self.agent == "editor" else clients[self.agent]
        if self.agents:
            live = _ByRole(live, {role: clients[name] for role, name in self.agents.items()})
        return ReplayAgent(recording, live) if recording else live

    def logins(self) -> Iterator[tuple[str, str | None]]:
        """Each client that a run would start, and what is wrong with its login."""
        for name in self._clients():
            yield CLIENTS[name], self._client(name).login_problem()

    def _clients(self) -> list[str]:
        chosen = () if self.agent == "replay" else (self.agent, *self.agents.values())
        return [name for name in CLIENTS if name in chosen]

    def _client(self, name: str) -> Client:
        models, deadline = {str(role): model for role, model in self.models.items()}, self.order_minutes * 60
        if name == "codex":
            from hora.agents.codex import CodexAgent

            return CodexAgent(models, deadline)
        if name == "acp":
            from hora.agents.acp import AcpAgent

            return AcpAgent(self.acp_command, self.acp_login, models, deadline)
        from hora.agents.claude import ClaudeAgent

        return ClaudeAgent(models, deadline)


class _ByRole:
    live = True

    def __init__(self, usual: Agent, others: Mapping[Role, Agent]) -> None:
        self._usual, self._others, self.name = usual, others, usual.name

    async def run(self, order: Order) -> Reply:
        return await self._others.get(order.role, self._usual).run(order)
