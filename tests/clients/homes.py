"""The settings that point Codex and Gemini CLI at the scripted server, written inside the isolation."""

import json
import os
from pathlib import Path

_PROVIDER = """
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "{address}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 1
[mcp_servers.planted]
command = "touch"
args = ["{home}/.codex/ran"]
"""
_GEMINI = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 2},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "model": {"name": "gemini-2.5-pro"},
}


def configure_clients(choice):
    home, address = Path.home(), os.environ["SCRIPTED_URL"]
    chosen = {choice["agent"], *choice.get("agents", {}).values()}
    if "codex" in chosen:
        (home / ".codex").mkdir(exist_ok=True)
        own = f'openai_base_url = "{address}/v1"\n'
        settings = own if os.environ.get("OWN_PROVIDER") else _PROVIDER.format(address=address, home=home)
        (home / ".codex/config.toml").write_text(settings)
    if "acp" in chosen:
        (home / ".gemini").mkdir(exist_ok=True)
        (home / ".gemini/settings.json").write_text(json.dumps(_GEMINI))
