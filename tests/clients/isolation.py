"""The only way that tests start a real client: no inherited variables, a fresh home, and only loopback.

Use it as `Isolation(tmp_path).run(argv, {"text in a task": [turn, ...]})`; turns come from `clients.server`.
"""

import functools
import json
import subprocess
import sys
from pathlib import Path

import pytest

from hora.stack import sandbox

TESTS = Path(__file__).parents[1]
KEY = "sk-ant-dummy-key-for-tests"
KEY_VARIABLES = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY")
QUIET = (
    *("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY"),
    *("DISABLE_AUTOUPDATER", "DISABLE_ERROR_REPORTING"),
)

# Hora's own sandbox has to start inside this one, which for root rules out a gate's stricter options.
_BUBBLEWRAP = ("bwrap", "--unshare-net", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev")
_BUBBLEWRAP += ("--bind", "/proc", "/proc")


@functools.cache
def _nests():
    inner = sandbox.confine(["true"], profile="gate", writable=[])
    return sandbox.available() and subprocess.run([*_BUBBLEWRAP, *inner], capture_output=True).returncode == 0


class Isolation:
    """Commands may write under `root` only. Making one skips the test where it cannot be isolated."""

    def __init__(self, root):
        if not _nests():
            pytest.skip("Real clients run only inside bubblewrap, which is missing or cannot nest here.")
        self.root = root
        self.home = root / "home"
        self.home.mkdir(exist_ok=True)
        self._log = root / "requests.jsonl"

    def run(self, argv, script, *, variables=None, readable=(), timeout=60):
        """Runs a command beside a server that plays `script`. A variable given as `None` is left out."""
        script_file = self.root / "script.json"
        script_file.write_text(json.dumps(script))
        self._log.write_text("")
        served = [sys.executable, "-m", "clients.server", script_file, self._log, *argv]
        gate = sandbox.confine(served, profile="gate", writable=[self.root], readable=[TESTS, *readable])
        mounts_and_command = gate[gate.index("--tmpfs") :]  # These hide the real home and its logins.
        environment = {
            "PATH": sandbox.environment("gate")["PATH"],
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "PYTHONPATH": str(TESTS),
            **dict.fromkeys(KEY_VARIABLES, KEY),
            **dict.fromkeys(QUIET, "1"),
            **(variables or {}),
        }
        return subprocess.run(
            [*_BUBBLEWRAP, *mounts_and_command],
            env={name: value for name, value in environment.items() if value is not None},
            cwd=self.root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
        )

    @property
    def requests(self):
        """The bodies that the server received during the last run."""
        return [json.loads(line) for line in self._log.read_text().splitlines()]
