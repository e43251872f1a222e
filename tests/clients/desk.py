"""A bench, an order and a real client to give it to."""

import json
import random
import struct
import subprocess
import sys
import time
import zlib
from pathlib import Path
from typing import Literal

from clients.dialects import dialect_of
from clients.isolation import KEY_VARIABLES, TESTS, Isolation
from clients.server import report
from filelock import FileLock
from pydantic import BaseModel

GEMINI_VERSION = "0.72.0"
GEMINI = TESTS.parent / ".tools/gemini"


class Finding(BaseModel):
    text: str
    severity: Literal["low", "high"]


class Report(BaseModel):
    summary: str
    findings: list[Finding] = []
    question: Finding | None = None


GOOD = {"summary": "Done.", "findings": [{"text": "Slow", "severity": "low"}]}
DONE = report(GOOD)
TOKEN = "sk-ant-oat01-dummy-token-for-tests"
NO_KEY = dict.fromkeys(KEY_VARIABLES)


def gemini():
    """Its command. The install runs none of the package's code."""
    GEMINI.mkdir(parents=True, exist_ok=True)
    about = GEMINI / "node_modules/@google/gemini-cli/package.json"
    with FileLock(GEMINI / "lock"):
        if not about.exists() or json.loads(about.read_text())["version"] != GEMINI_VERSION:
            options = ["--prefix", GEMINI, "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(["npm", "install", *options, f"@google/gemini-cli@{GEMINI_VERSION}"], check=True)
    return [str(GEMINI / "node_modules/.bin/gemini"), "--acp"]


class Desk(Isolation):
    def __init__(self, root, agent="claude"):
        super().__init__(root)
        self.agent = agent
        self.choice = {"agent": agent, "order_minutes": 0.75, "acp_command": gemini() if agent == "acp" else []}
        self.bench = root / "経費 app, [v2] (new)"
        self.folder = self.bench / "backend"
        self.shots = root / "shots"
        self.folder.mkdir(parents=True)
        self.shots.mkdir()

    def give(self, *turns, variables=None, interrupt=None, sandbox=True, settings=None, through=(), **fields):
        order = {
            **dict.fromkeys(("key", "id", "title"), "loans/6-build-1"),
            "role": "implementer",
            "standing": "You build one unit.",
            "task": "Build the loans.",
            "schema": Report.model_json_schema(),
            "folder": str(self.folder),
            "bench": str(self.bench),
            "readable": [str(self.shots), str(self.root / "not made yet")],
        }
        plan = {"order": order | fields, "interrupt": interrupt, "sandbox": sandbox}
        return self._drive(plan, settings, turns, variables, through)

    def logins(self, variables=None, settings=None):
        return self._drive({"order": None}, settings, [], variables, ())

    def _drive(self, plan, settings, turns, variables, through):
        (self.root / "plan.json").write_text(json.dumps(plan | {"choice": self.choice | (settings or {})}))
        command = [*through, sys.executable, "-m", "clients.driver", "plan.json"]
        done = self.run(command, {"": turns}, variables=variables, readable=[GEMINI])
        assert done.stderr == "", done.stderr
        return json.loads(done.stdout or "null")

    def log_in(self):
        """Stores a made-up subscription login, as the client would."""
        login = {
            "accessToken": TOKEN,
            "expiresAt": 4e12,
            "scopes": ["user:inference"],
            "subscriptionType": "max",
        }
        (self.home / ".claude").mkdir()
        (self.home / ".claude.json").write_text("{}")
        file = self.home / ".claude/.credentials.json"
        file.write_text(json.dumps({"claudeAiOauth": login}))
        return file

    @property
    def results(self):
        """What the tools answered, in order."""
        last = self.requests[-1]
        return [json.dumps(result) for result in dialect_of(last["path"].partition("?")[0]).results(last)]

    @property
    def tools(self):
        return {tool["name"] for tool in self.requests[0]["tools"]} - {"StructuredOutput"}

    def survivors(self):
        processes = json.loads((self.bench / "processes.json").read_text())
        assert len(processes) >= 4  # The client and the command, each with its tether.
        limit = time.monotonic() + 3
        while (left := [pid for pid in processes if alive(pid)]) and time.monotonic() < limit:
            time.sleep(0.05)
        return left


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def noise_png(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + random.randbytes(side * 3) for _ in range(side))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
