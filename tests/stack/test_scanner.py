"""The `scan` command that both Python backends ship."""

import json
import os
import subprocess
import sys
from pathlib import Path

from hora.stack.packs import find_pack

CODE = """problems = {"password": "Enter your password."}
problems["password"] = "Enter your password."
fail(password="That is too short.")
password = "hunter2"
connect(password="correct horse battery staple")
"""


def test_a_message_about_a_password_is_no_secret(tmp_path):
    boilerplate = find_pack("backend").folder / "../python/layers/always"
    (tmp_path / "app").mkdir()
    (tmp_path / "app/forms.py").write_text(CODE)
    (tmp_path / "scan.toml").write_text((boilerplate / "scan.toml").read_text())
    (tmp_path / ".venv").symlink_to(Path(sys.executable).parents[1])
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    env = os.environ | {"HORA_OUT": str(out := tmp_path / "out")}
    subprocess.run([sys.executable, "-B", boilerplate / "tools/scan.py"], cwd=tmp_path, env=env, check=True)
    found = json.loads(out.read_text())["runs"][0]["results"]
    assert [each["locations"][0]["physicalLocation"]["region"]["startLine"] for each in found] == [4, 5]
