"""The default agent: a fresh Claude Code client for each order.

The client has the network and the login, and its file tools are held to the order's folders. Commands go
through `Shell`, which has neither. The SDK is slow to import, so it is loaded with the first order.
"""

from __future__ import annotations

import asyncio
import logging
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hora.agents import claude_client
from hora.agents.claude_client import login_problem
from hora.agents.order import Order, Reply
from hora.agents.shell import DEFAULT_SECONDS, Shell
from hora.base.text import one_line

if TYPE_CHECKING:
    from claude_agent_sdk import ClaudeAgentOptions, McpSdkServerConfig

    from hora.agents.claude_outcome import Outcome

__all__ = ["ClaudeAgent", "login_problem"]

_READING = ["Read", "Grep", "Glob"]
_WRITING = ["Edit", "Write"]
_LARGEST_MESSAGE = 64 * 2**20  # One screenshot can exceed the SDK's default.
_EXIT_SECONDS = 3


class ClaudeAgent:
    name = "claude"
    live = True

    def __init__(self, models: Mapping[str, str] | None = None, deadline: float = 1800) -> None:
        """A role that `models` leaves out gets the client's default. `deadline` is in seconds per order."""
        self._models = dict(models or {})
        self._deadline = deadline
        # With no handler, the SDK prints "Fatal error" on the terminal each time that Hora ends a client.
        logging.getLogger("claude_agent_sdk").addHandler(logging.NullHandler())

    def login_problem(self) -> str | None:
        return login_problem()

    async def run(self, order: Order) -> Reply:
        from hora.agents.claude_outcome import Outcome

        outcome = Outcome()
        with tempfile.TemporaryDirectory(prefix="hora-claude-") as folder:
            scratch = Path(folder)
            lease = scratch / "lease"
            lease.touch()
            shell = Shell(order, scratch)
            options = self._options(order, scratch, lease, shell)
            options.stderr = outcome.complaints.append
            conversation = asyncio.create_task(_converse(order.task, options, outcome, lease))
            try:
                in_time, _ = await asyncio.wait([conversation], timeout=self._deadline)
            finally:
                # Cancelled directly, the SDK would let the client write for five more seconds.
                lease.unlink(missing_ok=True)
                await shell.close()
                await asyncio.wait([conversation], timeout=_EXIT_SECONDS)
                conversation.cancel()
        if not in_time:
            return outcome.reply(f"The worker did not finish within {self._deadline:g} seconds.")
        return outcome.reply(f"The client ended before the work did. {conversation.result()}")

    def _options(self, order: Order, scratch: Path, lease: Path, shell: Shell) -> ClaudeAgentOptions:
        from claude_agent_sdk import ClaudeAgentOptions

        standing = scratch / "standing.md"  # As an argument, a long one exceeds the system's limit.
        standing.write_text(order.standing, encoding="utf-8", errors="replace")
        writes = not order.read_only
        return ClaudeAgentOptions(
            cli_path=claude_client.write_launcher(order, scratch, lease),
            env=claude_client.environment(),
            cwd=order.folder,
            model=self._models.get(order.role),
            system_prompt={"type": "file", "path": str(standing)},
            verbatim_prompts=True,
            output_format={"type": "json_schema", "schema": order.schema},
            tools=_READING + _WRITING if writes else _READING,
            mcp_servers={"hora": _serve(shell, lease)} if writes else {},
            # Approving a file tool by its bare name would open the login's files to it too.
            allowed_tools=[_rule("Edit", order.bench), "mcp__hora__shell"] if writes else [],
            add_dirs=[order.bench, *order.readable],
            permission_mode="dontAsk",
            setting_sources=[],
            strict_mcp_config=True,
            extra_args={"no-session-persistence": None, "disable-slash-commands": None},
            max_buffer_size=_LARGEST_MESSAGE,
        )


async def _converse(task: str, options: ClaudeAgentOptions, outcome: Outcome, lease: Path) -> str:
    """Feeds `outcome` until the client ends, and returns what the SDK had to say about that."""
    from claude_agent_sdk import query

    try:
        async for message in query(prompt=task, options=options):
            if lease.exists():  # A report on commands that were cut short is worth nothing.
                outcome.note(message)
            if outcome.settled:
                lease.unlink(missing_ok=True)
    except Exception as error:  # The SDK raises plain `Exception` too, such as for a start that timed out.
        return one_line(str(error), 300)
    return ""


def _rule(tool: str, folder: Path) -> str:
    """A permission for everything in a folder. Rules are gitignore patterns, in which `//` is the root."""
    pattern = "".join("?" if letter in "\\*[]()," else letter for letter in str(folder.resolve()))
    return f"{tool}(/{pattern}/**)"


def _serve(shell: Shell, lease: Path) -> McpSdkServerConfig:
    from claude_agent_sdk import create_sdk_mcp_server, tool

    seconds = {"type": "number", "description": f"Time limit. The default is {DEFAULT_SECONDS}."}
    properties = {"command": {"type": "string"}, "seconds": seconds}

    @tool("shell", Shell.DESCRIPTION, {"type": "object", "properties": properties, "required": ["command"]})
    async def run(arguments: dict[str, Any]) -> dict[str, Any]:
        text = await shell.run(arguments["command"], arguments.get("seconds", DEFAULT_SECONDS))
        if not lease.exists():
            # Answering a client that has been ended raises in a task of the SDK's that nobody awaits.
            await asyncio.Event().wait()  # The SDK cancels this call as it closes.
        return {"content": [{"type": "text", "text": text}]}

    return create_sdk_mcp_server("hora", tools=[run])
