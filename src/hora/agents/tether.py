"""Runs a command for only as long as Hora lives and a lease file exists.

A client left to itself outlives a killed parent and goes on writing. This file is run as a script, once per
command, so it imports nothing but the standard library.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path


def tethered(argv: Sequence[str], lease: Path) -> list[str]:
    """The command to start, as a direct child of this process. Deleting `lease` ends its process group."""
    return [sys.executable, "-I", "-S", __file__, str(os.getpid()), str(lease), *argv]


def only_with(variables: Collection[str], argv: Sequence[str]) -> list[str]:
    """The command without this process's other variables, for an SDK that can add to them but not leave any out."""
    return ["env", *(part for name in sorted(os.environ.keys() - set(variables)) for part in ("-u", name)), *argv]


def _supervise(parent: int, lease: Path, argv: Sequence[str]) -> int:
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    child = subprocess.Popen(argv, start_new_session=True)
    try:
        while os.getppid() == parent and lease.exists():
            with suppress(subprocess.TimeoutExpired):
                code = child.wait(timeout=0.05)
                return code if code >= 0 else 128 - code
        return 128 + signal.SIGKILL
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


if __name__ == "__main__":
    sys.exit(_supervise(int(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
