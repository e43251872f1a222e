"""The tools that Hora lends to a client that is not shown the project at all.

Such a client holds a login and the network, and starts in an empty folder. So no hook, server or instruction in a
repository reaches it, and the model's only way to the files is through here, in `Shell`'s sandbox.
"""

import base64
import json
import mimetypes
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hora.agents import editing
from hora.agents.order import Order
from hora.agents.shell import DEFAULT_SECONDS, Shell
from hora.agents.written_report import faults

_LARGEST_IMAGE = 20_000_000
_TEXT = {"type": "string"}
_PATH = {"type": "string", "description": "Absolute, or relative to the working folder."}
_SECONDS = {"type": "number", "description": f"Time limit. The default is {DEFAULT_SECONDS}."}


def _tool(name: str, description: str, **properties: Any) -> dict[str, Any]:
    schema = {"type": "object", "properties": properties, "required": [key for key in properties if key != "seconds"]}
    return {"name": name, "description": description, "inputSchema": schema}


_READING = [
    _tool("hora_shell", Shell.DESCRIPTION, command=_TEXT, seconds=_SECONDS),
    _tool("hora_look", "Look at an image file, such as a screenshot.", path=_PATH),
]
_WRITING = [
    _tool("hora_write", "Create or overwrite a file.", path=_PATH, content=_TEXT),
    _tool("hora_edit", "Replace text that stands exactly once in a file.", path=_PATH, old=_TEXT, new=_TEXT),
]


@dataclass(frozen=True)
class Image:
    kind: str
    data: str  # In base 64.


class Toolbox:
    def __init__(self, order: Order, scratch: Path) -> None:
        self._order, self._scratch, self._shell = order, scratch, Shell(order, scratch)
        self.tools = _READING if order.read_only else _READING + _WRITING

    @property
    def instructions(self) -> str:
        return (
            f"Your working folder is `{self._order.folder}`. Reach it and every other file only through "
            f"{', '.join(tool['name'] for tool in self.tools)}. Any other tool that you have cannot see the project."
        )

    async def call(self, name: str, arguments: Any) -> str | Image:
        """A wrong call is answered in words, so that the model can correct it."""
        schema = next((tool["inputSchema"] for tool in self.tools if tool["name"] == name), None)
        if schema is None:
            return f"There is no tool called {name}."
        if wrong := faults(arguments, schema):
            return "\n".join(["The arguments are wrong.", *wrong])
        try:
            if name == "hora_shell":
                return await self._shell.run(arguments["command"], arguments.get("seconds", DEFAULT_SECONDS))
            return self._look(arguments["path"]) if name == "hora_look" else await self._change(name, arguments)
        except (OSError, ValueError, RuntimeError) as error:
            return f"That failed: {error}"

    async def close(self) -> None:
        await self._shell.close()

    def _look(self, name: str) -> str | Image:
        order = self._order
        path = (order.folder / name).resolve()
        if not any(path.is_relative_to(folder.resolve()) for folder in (order.bench, *order.readable)):
            return f"{name} is outside the order's folders."
        kind = mimetypes.guess_type(path)[0] or ""
        if not kind.startswith("image/") or not path.is_file() or path.stat().st_size > _LARGEST_IMAGE:
            return f"{name} is not an image file of at most {_LARGEST_IMAGE // 10**6} MB."
        return Image(kind, base64.b64encode(path.read_bytes()).decode())

    async def _change(self, name: str, arguments: dict[str, Any]) -> str:
        if not (self._order.folder / arguments["path"]).resolve().is_relative_to(self._order.bench.resolve()):
            return f"{arguments['path']} is outside the order's folders."
        with tempfile.NamedTemporaryFile("w", dir=self._scratch, encoding="utf-8") as change:
            json.dump(arguments, change)
            change.flush()
            argv = [sys.executable, "-I", "-S", editing.__file__, name.removeprefix("hora_"), change.name]
            return await self._shell.execute(argv, shown=Path(change.name))
