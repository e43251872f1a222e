"""Builds the demo's first feature with the real Claude client, inside the isolation.

Orders go to the client unchanged. As each is given, its recorded work becomes the scripted model's turns.
"""

import json
import os
import re
import shlex
import sys
import threading
from contextlib import suppress
from pathlib import Path

from clients.server import Server, report, shell, write

from hora.agents.claude import ClaudeAgent
from hora.flow.conductor import PHASES, Options, conduct
from hora.flow.demo import RECORDING
from hora.flow.person import Absent

FEATURE = "sign-in"


class _Accepted(Exception):
    pass


def turns_for(order):
    """New files go through the client's own tool, and other changes through the worker's shell."""
    for patch in sorted((RECORDING / order.key).glob("*.patch")):
        repository = order.bench / patch.stem
        for change in re.split(r"^(?=diff --git )", patch.read_text(), flags=re.MULTILINE)[1:]:
            new = re.match(
                r".*\nnew file mode 100644\n.*\n--- /dev/null\n\+\+\+ b/(\S+)\n@@.*\n((?:\+.*\n)+)\Z", change
            )
            if new:
                yield write(repository / new[1], re.sub(r"(?m)^\+", "", new[2]))
            else:
                yield shell(f"git -C {shlex.quote(str(repository))} apply <<'END OF PATCH'\n{change}END OF PATCH")
    yield report(json.loads((RECORDING / order.key / "report.json").read_text()))


def tell(event):
    print(event.kind, event.feature, event.step, event.text, flush=True)
    assert event.kind not in ("failed", "sent back")
    if (event.kind, event.feature, event.step.partition(".")[0]) == ("passed", FEATURE, "18"):
        raise _Accepted


if __name__ == "__main__":
    server, real = Server({}, Path("requests.jsonl").absolute()), ClaudeAgent.run
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ.update(server.variables())

    async def run(agent, order):
        server.script = server.script | {json.dumps(order.task.strip(), ensure_ascii=False)[1:-1]: [*turns_for(order)]}
        return await real(agent, order)

    ClaudeAgent.run = run
    with suppress(_Accepted):
        conduct(Path(sys.argv[1]), Options(agent="claude", lanes=1), PHASES, Absent(), tell)
