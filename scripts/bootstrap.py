"""Makes `.venv` with uv in it. Everything else is then installed by uv."""

import subprocess
import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Hora needs Python 3.11 or later. Name one, as in `make demo PYTHON=python3.12`.")

if not Path(".venv/bin/uv").exists():
    if subprocess.run([sys.executable, "-m", "venv", ".venv"]).returncode:
        sys.exit("Python could not make a virtual environment. On Debian and Ubuntu, install python3-venv.")
    sys.exit(subprocess.run([".venv/bin/python", "-m", "pip", "install", "--quiet", "uv"]).returncode)
