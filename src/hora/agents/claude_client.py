"""Finding and starting the Claude Code client: its program, its variables and the files of its login."""

import importlib.util
import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from hora.agents.order import Order
from hora.agents.tether import only_with, tethered
from hora.base.errors import HoraError
from hora.base.text import one_line
from hora.stack import sandbox

# Not all of `CLAUDE_`: started from inside Claude Code, Hora inherits the variables of that conversation.
_LOGIN_PREFIXES = (
    *("ANTHROPIC_", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_"),
    *("CLAUDE_CODE_CLIENT_", "CLAUDE_CODE_MAX_", "CLAUDE_CODE_DISABLE_", "DISABLE_", "API_TIMEOUT_MS"),
)
# The variables and the folder under home that each cloud's login adds, when that cloud is chosen.
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": (("AWS_",), ".aws"),
    "CLAUDE_CODE_USE_VERTEX": (("GOOGLE_", "GCLOUD_", "CLOUD_ML_", "VERTEX_"), ".config/gcloud"),
    "CLAUDE_CODE_USE_FOUNDRY": (("AZURE_",), ".azure"),
}
_FILE_VARIABLES = ("CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY", "GOOGLE_APPLICATION_CREDENTIALS")

_DEFAULTS = {"CLAUDE_CODE_MAX_RETRIES": "6"}  # About half a minute, where the client would take three.
_FIXED = {
    "DISABLE_AUTOUPDATER": "1",
    "ENABLE_TOOL_SEARCH": "false",  # Or the model may have to spend a turn on finding its shell.
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",  # An order is all that a worker knows.
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",  # The engine owns git.
}


def program() -> Path:
    """The client that came with the SDK, or else the person's own. It is found without importing the SDK."""
    package = importlib.util.find_spec("claude_agent_sdk")
    if package and package.origin and (bundled := Path(package.origin).parent / "_bundled/claude").is_file():
        return bundled
    if installed := shutil.which("claude"):
        return Path(installed).resolve()
    raise HoraError("The Claude Code client is missing. Reinstall Hora, or put `claude` on PATH.")


def login_remedy() -> str:
    for name in ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"):
        if os.environ.get(name):
            return f"Correct {name}, or unset it to use your Claude Code login."
    client = "claude" if shutil.which("claude") else shlex.quote(str(program()))
    return f"Set ANTHROPIC_API_KEY, or run `{client} auth login`."


def login_problem() -> str | None:
    """Why no order could run, with the remedy. No model is called, so a revoked key is not noticed."""
    try:
        argv = [str(program()), "--setting-sources=", "auth", "status", "--json"]
        status = subprocess.run(
            _confined(argv, writable=[], readable=[]),
            env=environment(),
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=30,
        )
    except HoraError as error:
        return str(error)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"The Claude Code client does not run: {one_line(str(error), 300)}. Reinstall Hora."
    try:
        logged_in = json.loads(status.stdout)["loggedIn"]
    except (ValueError, KeyError, TypeError):
        said = one_line(status.stderr or status.stdout, 300)
        return f"The Claude Code client did not report its login: {said}. {login_remedy()}"
    return None if logged_in else f"Claude is not logged in. {login_remedy()}"


def environment() -> dict[str, str]:
    prefixes = _LOGIN_PREFIXES + tuple(prefix for names, _ in _chosen_clouds() for prefix in names)
    login = {name: value for name, value in os.environ.items() if name.startswith(prefixes)}
    return _DEFAULTS | sandbox.environment("worker") | sandbox.network_variables() | login | _FIXED


def write_launcher(order: Order, scratch: Path, lease: Path) -> Path:
    """A script for the SDK to start in place of the client. It holds names of variables, never values."""
    writable = [] if order.read_only else [order.bench]
    confined = _confined([str(program())], writable, readable=[order.bench, scratch, *order.readable])
    argv = only_with([*environment(), "CLAUDE_CODE_ENTRYPOINT"], tethered(confined, lease))
    launcher = scratch / "claude"
    launcher.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'))
    launcher.chmod(0o700)
    return launcher


def _chosen_clouds() -> list[tuple[tuple[str, ...], str]]:
    return [cloud for switch, cloud in _CLOUDS.items() if os.environ.get(switch)]


def _confined(argv: Sequence[str], writable: Sequence[Path], readable: Sequence[Path]) -> list[str]:
    home = Path.home()
    # A refresh replaces the token's file under a lock beside it. On a copy, it would log the person out.
    logins = [Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude")]
    logins += [home / folder for _, folder in _chosen_clouds()]
    files = [Path(os.environ[name]) for name in _FILE_VARIABLES if os.environ.get(name)]
    return sandbox.confine(
        argv,
        profile="worker",
        writable=[*writable, *(folder for folder in logins if folder.is_dir())],
        readable=[*readable, *files, home / ".claude.json", program()],
    )
