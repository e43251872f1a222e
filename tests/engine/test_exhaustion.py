"""Code that hangs or floods, and a disk that fills."""

import errno
import os
import secrets
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from hora.base.errors import HoraError
from hora.gates import lab

MORE = "tests/unit/more.py"


def survivors(mark):
    limit = time.monotonic() + 5
    while True:
        found = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                found += [path] * (mark.encode() in path.read_bytes())
        if not found or time.monotonic() > limit:
            return found
        time.sleep(0.05)


@pytest.fixture
def short_deadlines(monkeypatch):
    code = "import hora.stack.processes as p; p.COMMAND_SECONDS = p.BOOT_SECONDS = 3; " + lab._RUNNER[-1]
    monkeypatch.setattr(lab, "_RUNNER", (*lab._RUNNER[:-1], code))


@pytest.mark.skipif(sys.platform != "linux", reason="It looks for processes in /proc.")
@pytest.mark.parametrize(
    ("path", "when", "said"),
    [
        (MORE, "True", "did not finish in 3 seconds"),
        pytest.param("app/more.py", "'serve' in sys.argv", "did not answer GET", marks=pytest.mark.full),
    ],
    ids=["test", "server"],
)
def test_what_hangs_fails_at_a_deadline_and_its_processes_end(at, short_deadlines, path, when, said):
    project, mark = at("notes/5"), f"600.{secrets.randbelow(10**9)}"
    project.on("notes/06-api-1", write={path: f"import os, sys\nif {when}: os.system('sleep {mark} & sleep {mark}')\n"})
    assert said in project.refusal()
    assert survivors(mark) == []


def test_a_flood_of_output_is_cut_to_its_ends(at):
    project = at("notes/5")
    flood = "import os\nfor _ in range(300): os.write(1, b'noise ' * 170_000)\nos.write(1, b'last words')\nos._exit(1)"
    project.on("notes/06-api-1", write={MORE: flood})
    told = project.refusal()
    assert "last words" in told and len(told) < 30_000
    assert max(path.stat().st_size for path in project.root.rglob("*") if path.is_file()) < 2_000_000


@pytest.mark.parametrize("number", [5, pytest.param(18, marks=pytest.mark.full)], ids=["a stage", "a landing"])
def test_a_full_disk_leaves_whole_records_and_says_why(at, monkeypatch, number):
    project, real, room = at(f"notes/{number - 1}"), os.fsync, 0
    before = project.open()
    while number in project.open():  # Each run has room for one more write.
        room += 1
        writes = count()

        def fsync(file, writes=writes, room=room):
            if next(writes) >= room:
                os.ftruncate(file, 10)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            real(file)

        monkeypatch.setattr(os, "fsync", fsync)
        try:
            project.run(f"notes/{number}", lanes=1)
        except HoraError as error:
            assert "No space left on device" in str(error) and str(project.root) in str(error)
        assert project.open() in (before, before[1:])
        assert not list(project.root.rglob("*.tmp"))
    assert room > 3 and not project.task().history(outcome="failed")
    assert project.standing.store.read("acceptance/1.0.0/notes.md").count("## Run") == (number == 18)
