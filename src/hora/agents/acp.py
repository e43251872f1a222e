"""Any agent that speaks the Agent Client Protocol, started afresh for each order. It works through the toolbox."""

import asyncio
import importlib.util
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from hora.agents.order import Order, Reply
from hora.agents.visit import attend
from hora.base.errors import HoraError
from hora.stack import sandbox

_GEMINI_LOGIN = ("GEMINI_*", "GOOGLE_*", "~/.gemini")
# Gemini CLI starts no MCP server in a folder that it does not trust, and ours is empty. It also starts itself twice.
_GEMINI_VARIABLES = {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    variables: dict[str, str]
    login: list[Path]
    readable: list[Path]


class AcpAgent:
    name = "acp"
    live = True

    def __init__(
        self,
        command: Sequence[str],
        login: Sequence[str] = (),
        models: Mapping[str, str] | None = None,
        deadline: float = 1800,
    ) -> None:
        """`login` names what the client needs of this machine: variables, with `*` for any text, and paths."""
        self._command, self._login, self._models, self._deadline = command, login, dict(models or {}), deadline

    def login_problem(self) -> str | None:
        """The protocol has a client refuse a new session if it is not logged in."""
        try:
            launch = self._launch()
            from hora.agents.acp_talk import try_session

            asyncio.run(try_session(launch))
        except HoraError as error:
            return str(error)
        return None

    async def run(self, order: Order) -> Reply:
        launch, model = self._launch(), self._models.get(order.role)
        from hora.agents.acp_talk import AcpTalk

        return await attend(order, self._deadline, lambda visit, tools: AcpTalk(order, model, launch, visit, tools))

    def _launch(self) -> Launch:
        if not importlib.util.find_spec("acp"):
            raise HoraError("The acp agent is not installed. Install Hora with its extra: `pip install 'hora[acp]'`.")
        if not self._command:
            raise HoraError('The acp agent needs a command in .hora/settings.toml: acp_command = ["gemini", "--acp"]')
        if not (found := shutil.which(Path(self._command[0]).expanduser())):
            raise HoraError(f"{self._command[0]}, of `acp_command`, is not a program. Install it, or give its path.")
        program, gemini = Path(found).resolve(), Path(found).name == "gemini"
        login = [*(_GEMINI_LOGIN if gemini else ()), *self._login]
        variables = sandbox.environment("worker") | sandbox.network_variables()
        variables |= {key: value for key, value in os.environ.items() if any(fnmatchcase(key, name) for name in login)}
        # A script needs the packages that were installed beside it.
        packages = [folder for folder in program.parents if folder.name == "node_modules"][-1:]
        return Launch(
            [str(Path(found).absolute()), *self._command[1:]],
            variables | (_GEMINI_VARIABLES if gemini else {}),
            [Path(name).expanduser() for name in login if name.startswith(("~/", "/"))],
            packages or [Path(found).absolute(), program],
        )
