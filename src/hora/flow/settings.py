"""`.hora/settings.toml`. Command-line options win over it."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from hora.agents.choice import Choice
from hora.agents.order import Role
from hora.stack.handbook import read_toml


@dataclass(frozen=True)
class Settings:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    agent: str = "claude"
    lanes: int = 4  # Features in progress at once.
    workers: int = 8  # Model calls at once.
    gates: int = max(2, (os.cpu_count() or 1) // 2)  # Gate runs at once.
    attempts: int = 4  # Failed orders in a row at one stage, before the feature becomes a question.
    send_backs: int = 8  # The same, for a feature's send-backs.
    budget: float = 200  # Dollars for a version, of the cost that agents report.
    token_budget: int = 200_000_000  # Tokens for a version, of the calls whose cost is unknown.
    order_minutes: float = 30  # For one order of the claude, codex or acp agent.
    unit_operations: int = 6  # A checkpoint with more than this many is split into units.
    unit_screens: int = 2
    always_break: bool = False  # Failing on the stub is not enough: each criterion's test must catch a break.
    unconfined: bool = False  # Says yes beforehand to running a model's code where there is no sandbox.
    protected_trunks: bool = False  # Releases and hotfixes reach the trunks through a merge on the git host.
    notify: str = ""  # A shell command, run when Hora needs a person or ends.
    acp_command: tuple[str, ...] = ()
    acp_login: tuple[str, ...] = ()  # The variables and paths that the ACP agent may see.
    agents: dict[Role, str] = field(default_factory=dict)
    models: dict[Role, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if type(value) in (int, float) and value <= 0:
                raise ValueError(f"{name} must be above 0")

    @property
    def choice(self) -> Choice:
        return Choice(self.agent, self.agents, self.models, self.acp_command, self.acp_login, self.order_minutes)


def load_settings(root: Path) -> Settings:
    path = root / ".hora/settings.toml"
    return read_toml(path, Settings) if path.exists() else Settings()
