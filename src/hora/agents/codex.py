"""A fresh Codex client for each order. It has no file or shell tools of its own, and works through the toolbox."""

from collections.abc import Mapping

from hora.agents import codex_client
from hora.agents.order import Order, Reply
from hora.agents.visit import attend


class CodexAgent:
    name = "codex"
    live = True

    def __init__(self, models: Mapping[str, str] | None = None, deadline: float = 1800) -> None:
        """A role that `models` leaves out gets the client's default. `deadline` is in seconds per order."""
        self._models, self._deadline = dict(models or {}), deadline

    def login_problem(self) -> str | None:
        return codex_client.login_problem()

    async def run(self, order: Order) -> Reply:
        codex_client.program()  # Says so, if the extra is missing.
        from hora.agents.codex_talk import CodexTalk

        model = self._models.get(order.role)
        return await attend(order, self._deadline, lambda visit, toolbox: CodexTalk(order, model, visit, toolbox))
