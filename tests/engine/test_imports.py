"""The commands that a person or an editor waits for do not load the engine."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize("module", ["cli.deciding", "cli.doctor", "flow.relay"])
def test_a_quick_command_loads_no_engine(module):
    code = f"import sys, hora.{module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert f"hora.{module}" in loaded
    assert not {"pydantic", "httpx", "jinja2", "jsonschema", "hora.flow.run"} & set(loaded)
