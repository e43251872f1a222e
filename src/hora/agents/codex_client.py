"""Starting the Codex client: its program, its variables, and a home of its own that shares only the login."""

import importlib.util
import json
import os
import shlex
import shutil
import tomllib
from pathlib import Path
from typing import Any

from hora.agents.tether import only_with
from hora.agents.visit import Visit
from hora.base.errors import HoraError
from hora.base.files import read_text, write_text
from hora.stack import sandbox

_KEYS = ("CODEX_API_KEY", "OPENAI_API_KEY")
# All that is taken from the person's settings. Their servers, hooks, skills and instructions stay out.
_BORROWED = (
    *("model", "model_provider", "model_providers", "model_reasoning_effort", "model_context_window", "service_tier"),
    *("openai_base_url", "chatgpt_base_url", "forced_login_method", "forced_chatgpt_workspace_id"),
)
_FEATURES_OFF = ("plugins", "apps", "shell_tool", "multi_agent", "hooks", "memories", "goals", "image_generation")
_FIXED = {
    "analytics": {"enabled": False},
    "feedback": {"enabled": False},
    "otel": {"metrics_exporter": "none"},
    "features": dict.fromkeys((*_FEATURES_OFF, "unbounded_connection_retries"), False),
    "skills": {"include_instructions": False, "bundled": {"enabled": False}},
    "check_for_update_on_startup": False,
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
}


def program() -> Path:
    """The client that came with the SDK. It is found without importing the SDK."""
    package = importlib.util.find_spec("codex_cli_bin")
    if not (package and package.origin and importlib.util.find_spec("openai_codex")):
        raise HoraError("The codex agent is not installed. Install Hora with its extra: `pip install 'hora[codex]'`.")
    return Path(package.origin).parent / "bin/codex"


def api_key() -> str:
    """The key to log in with, where no login is stored."""
    return "" if _login().is_file() else next(filter(None, map(os.environ.get, _KEYS)), "")


def login_remedy() -> str:
    if name := _provider(_borrowed()).get("env_key"):
        return f"Set {name} to a valid key."
    client = "codex" if shutil.which("codex") else shlex.quote(str(program()))
    return f"Set OPENAI_API_KEY to a valid key, or run `{client} login` so that it writes {_login()}."


def login_problem() -> str | None:
    try:
        program()
        provider = _provider(_borrowed())
    except HoraError as error:
        return str(error)
    if name := provider.get("env_key"):
        logged_in = bool(os.environ.get(name))
    else:
        needs_none = provider and not provider.get("requires_openai_auth")
        logged_in = bool(needs_none or _login().is_file() or api_key())
    return None if logged_in else f"Codex is not logged in. {login_remedy()}"


def prepare(visit: Visit) -> tuple[list[str], dict[str, str]]:
    """Furnishes the client's home, and gives the command and the variables to start it with."""
    home, temporary, settings = visit.room / "home", visit.room / "tmp", _borrowed() | _FIXED
    settings["projects"] = {str(visit.room): {"trust_level": "untrusted"}}
    settings["cli_auth_credentials_store"] = "ephemeral" if api_key() else "file"
    write_text(home / "config.toml", "".join(f"{key} = {_toml(value)}\n" for key, value in settings.items()))
    temporary.mkdir()  # The client objects to a home within its temporary folder.
    if _login().is_file():
        (home / "auth.json").symlink_to(_login())  # Refreshing a copy's token would log the person out.
    provider = _provider(settings)
    names = {provider.get("env_key"), *provider.get("env_http_headers", {}).values()}
    names |= {"OPENAI_ORGANIZATION", "OPENAI_PROJECT"}
    variables = sandbox.environment("worker") | sandbox.network_variables()
    variables |= {name: value for name, value in os.environ.items() if name in names}
    variables |= {"CODEX_HOME": str(home), "TMPDIR": str(temporary)}
    argv = [str(program()), "app-server", "--listen", "stdio://"]
    return only_with(variables, visit.confined(argv, login=[_login()], readable=[program().parents[1]])), variables


def _home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").absolute()


def _login() -> Path:
    return _home() / "auth.json"


def _borrowed() -> dict[str, Any]:
    path = _home() / "config.toml"
    try:
        settings = tomllib.loads(read_text(path)) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise HoraError(f"{path} is not valid TOML: {error}. Mend it.") from None
    return {key: settings[key] for key in _BORROWED if key in settings}


def _provider(settings: dict[str, Any]) -> dict[str, Any]:
    return dict(settings.get("model_providers", {}).get(settings.get("model_provider"), {}))


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
