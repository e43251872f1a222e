"""The conversation with an ACP client, and whose fault it is when a prompt fails."""

import asyncio
import logging
import re
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from acp import RequestError
from acp.connection import Connection, MethodHandler

from hora.agents import written_report
from hora.agents.acp import Launch
from hora.agents.blame import Blame
from hora.agents.order import Order, Usage, WorkerFailed
from hora.agents.tool_server import LARGEST_MESSAGE, serving
from hora.agents.toolbox import Toolbox
from hora.agents.visit import Visit
from hora.base.errors import HoraError
from hora.base.text import one_line

_SERVICE = "The ACP agent"
_REMEDY = "Log in with its own command, and name its key's variable or its folder in `acp_login`."
_NEEDS_LOGIN, _INTERNAL_ERROR = -32000, -32603
_PROBE_SECONDS = 60

# With no handler, the SDK prints a traceback on the terminal each time that Hora ends a client.
logging.getLogger("acp").addHandler(logging.NullHandler())


@asynccontextmanager
async def _connected(launch: Launch, visit: Visit, handler: MethodHandler) -> AsyncIterator[Connection]:
    log, pipe = visit.scratch / "client.log", asyncio.subprocess.PIPE
    with log.open("wb") as complaints:
        argv = visit.confined(launch.argv, login=launch.login, readable=launch.readable)
        process = await asyncio.create_subprocess_exec(
            *argv,
            cwd=visit.room,
            env=launch.variables,
            stdin=pipe,
            stdout=pipe,
            stderr=complaints,
            limit=LARGEST_MESSAGE,
        )
    assert process.stdin
    connection = Connection(handler, process.stdin, process.stdout)
    try:
        await connection.send_request("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        yield connection
    except ConnectionError:
        said = one_line(log.read_bytes()[-500:].decode(errors="replace"), 500)
        raise WorkerFailed(f"The client ended before the work did. {said}".strip()) from None
    finally:
        visit.lease.unlink(missing_ok=True)
        with suppress(ConnectionError):
            await connection.close()
        await process.communicate()


async def try_session(launch: Launch) -> None:
    async def ignore(*_: Any) -> None:
        return None

    with tempfile.TemporaryDirectory(prefix="hora-", ignore_cleanup_errors=True) as folder:
        visit = Visit.begin(folder)
        try:
            async with asyncio.timeout(_PROBE_SECONDS), _connected(launch, visit, ignore) as connection:
                await connection.send_request("session/new", {"cwd": str(visit.room), "mcpServers": []})
        except RequestError as error:
            raise HoraError(f"{_SERVICE} is not logged in ({_said(error)}). {_REMEDY}") from None
        except (WorkerFailed, TimeoutError) as error:
            raise HoraError(f"{launch.argv[0]} does not answer as an ACP agent. Check `acp_command`. {error}") from None


class AcpTalk:
    def __init__(self, order: Order, model: str | None, launch: Launch, visit: Visit, toolbox: Toolbox) -> None:
        self._order, self._model, self._launch, self._visit, self._toolbox = order, model, launch, visit, toolbox
        self._words: list[str] = []
        self._tokens = 0  # Of the prompts that have ended.
        self._running_tokens = 0  # Of this prompt so far, for when it is cut short.
        self._dollars: float | None = None

    def usage(self) -> Usage:
        return Usage(self._tokens + self._running_tokens or None, self._dollars)

    async def report(self) -> Any:
        order, visit = self._order, self._visit
        opening = f"{order.standing}\n\n{self._toolbox.instructions}\n\n{order.task}"
        try:
            async with (
                serving(self._toolbox, visit.room / ".tools") as tools,
                _connected(self._launch, visit, self._answer) as connection,
            ):
                session = await connection.send_request("session/new", {"cwd": str(visit.room), "mcpServers": [tools]})
                await self._choose_model(connection, session)
                return await written_report.obtain(order, opening, lambda text: self._turn(connection, session, text))
        except RequestError as error:
            raise self._failure(error) from None

    async def _choose_model(self, connection: Connection, session: dict[str, Any]) -> None:
        if not self._model:
            return
        named = {"sessionId": session["sessionId"]}
        option = next((each for each in session.get("configOptions") or [] if each.get("category") == "model"), None)
        try:
            if option:
                choice = {"configId": option["id"], "value": self._model}
                await connection.send_request("session/set_config_option", named | choice)
            else:  # The protocol's earlier way.
                await connection.send_request("session/set_model", named | {"modelId": self._model})
        except RequestError as error:
            raise Blame(_SERVICE, f"{self._model}: {_said(error)}", self.usage()).model() from None

    async def _turn(self, connection: Connection, session: dict[str, Any], text: str) -> str:
        self._words.clear()
        # A client reads a prompt that starts with a slash as its own command.
        prompt = {"sessionId": session["sessionId"], "prompt": [{"type": "text", "text": f"From Hora:\n\n{text}"}]}
        try:
            ending = await connection.send_request("session/prompt", prompt)
        except RequestError as error:
            if not _is_outage(error):
                raise
            self._words.clear()
            self._tokens, self._running_tokens = self._tokens + self._running_tokens, 0
            ending = await connection.send_request("session/prompt", prompt)  # Gemini CLI retries no dropped stream.
        self._tokens += (ending.get("usage") or {}).get("totalTokens") or self._running_tokens
        self._running_tokens = 0
        if ending.get("stopReason") != "end_turn":
            raise WorkerFailed(f"The worker stopped early: {ending.get('stopReason')}.")
        return "".join(self._words)

    async def _answer(self, method: str, request: Any, is_notice: bool) -> Any:
        if method == "session/update":
            self._note(request["update"])
        elif method == "session/request_permission":
            wanted = "allow_once" if self._is_ours(request["toolCall"]) else "reject_once"
            option = next((each["optionId"] for each in request["options"] if each["kind"] == wanted), None)
            return {"outcome": {"outcome": "selected", "optionId": option} if option else {"outcome": "cancelled"}}
        elif not is_notice:
            raise RequestError.method_not_found(method)
        return None

    def _note(self, update: dict[str, Any]) -> None:
        kind = update.get("sessionUpdate")
        if kind == "agent_message_chunk":
            self._words.append(update["content"].get("text", ""))
        elif kind == "tool_call":
            self._words.clear()
        elif kind == "usage_update":
            self._running_tokens += update.get("used") or 0  # Each request pays for its whole context.
            if (cost := update.get("cost")) and cost.get("currency") == "USD":
                self._dollars = cost["amount"] or None

    def _is_ours(self, call: dict[str, Any]) -> bool:
        """The client's own tools would run beside its login and its network, so they are refused."""
        if call.get("kind") not in (None, "other"):
            return False
        if served := (call.get("_meta") or {}).get("gemini-cli", {}).get("mcp"):
            return bool(served.get("server_name") == "hora")
        name = re.split(r"[\s(]", call.get("title") or "")[0]  # Clients put the server's name before the tool's.
        return name.endswith(tuple(tool["name"] for tool in self._toolbox.tools))

    def _failure(self, error: RequestError) -> Exception:
        """The protocol names only a missing login. Clients pass on the rest as an HTTP status, or in words."""
        said = _said(error)
        blame = Blame(_SERVICE, said, self.usage())
        if error.code in (_NEEDS_LOGIN, 401, 403) or "API key not valid" in said:
            return blame.login(_REMEDY)
        if error.code == 402:
            return blame.credit()
        if error.code == 404:
            return blame.model()
        if re.search(r"usage limit|quota", said, re.IGNORECASE):
            return blame.usage_limit(None)
        if error.code == 429 or "rate limit" in said.lower():
            return blame.rate_limit()
        if _is_outage(error):
            return blame.outage()
        return WorkerFailed(f"The worker ended with an error. {said}")


def _is_outage(error: RequestError) -> bool:
    return error.code >= 500 or error.code == _INTERNAL_ERROR


def _said(error: RequestError) -> str:
    return one_line(f"{error} {error.data or ''}", 500)
