"""Serves the toolbox over MCP. The client starts a relay in its own sandbox, and the tools run out here."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from acp import RequestError
from acp.connection import Connection

from hora.agents.toolbox import Image, Toolbox

LARGEST_MESSAGE = 64 * 2**20
_RELAY = """
import os, socket, sys, threading
line = socket.socket(socket.AF_UNIX)
line.connect(sys.argv[1])
def send():
    while chunk := os.read(0, 65536):
        line.sendall(chunk)
    os._exit(0)
threading.Thread(target=send, daemon=True).start()
while chunk := line.recv(65536):
    sys.stdout.buffer.write(chunk)
    sys.stdout.buffer.flush()
"""


@asynccontextmanager
async def serving(toolbox: Toolbox, socket: Path) -> AsyncIterator[dict[str, Any]]:
    """Yields the server as the Agent Client Protocol describes one."""

    async def answer(method: str, request: Any, _: bool) -> Any:
        if method == "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "hora", "version": "1"}}
            return about | {"protocolVersion": request["protocolVersion"]}
        if method == "tools/list":
            return {"tools": toolbox.tools}
        if method == "tools/call":
            result = await toolbox.call(request["name"], request.get("arguments", {}))
            if isinstance(result, Image):
                return {"content": [{"type": "image", "mimeType": result.kind, "data": result.data}]}
            return {"content": [{"type": "text", "text": result}]}
        if method == "ping" or method.startswith("notifications/"):
            return {}
        raise RequestError.method_not_found(method)

    callers: list[tuple[Connection, asyncio.StreamWriter]] = []

    def greet(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        callers.append((Connection(answer, writer, reader), writer))

    server = await asyncio.start_unix_server(greet, socket, limit=LARGEST_MESSAGE)
    try:
        yield {"name": "hora", "command": sys.executable, "args": ["-I", "-S", "-c", _RELAY, str(socket)], "env": []}
    finally:
        server.close()
        for connection, writer in callers:
            with suppress(ConnectionError):
                await connection.close()
            writer.close()
