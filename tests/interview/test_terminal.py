"""The real command line, on a real pseudo-terminal."""

import os
import signal
import sys
from pathlib import Path

import pexpect
import pytest

from interview.script import SPEC, WHOLE, dialogue

PROMPTS = [r"Your answer \(.*\): ", r"Approve this text\? .*later: ".replace("later", r"\[l\]ater"), pexpect.EOF]


def start(root, **env):
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1]), "NO_COLOR": "1", "VISUAL": ""} | env
    arguments = ["-m", "interview.script", "spec", "--agent=editor"]
    return pexpect.spawn(sys.executable, arguments, cwd=root, env=env, encoding="utf-8", timeout=60)


def decided(root):
    kept = dialogue(root)
    return sum(bool(q.answer) for q in kept.questions) + sum(p.written for p in kept.proposals)


@pytest.mark.parametrize("way", ["kill", "quit"])
def test_stopping_at_every_prompt_loses_nothing(root, tmp_path, way):
    """Each run deals with one prompt, and is stopped at the next."""
    for given in range(1, 10):
        with start(root, ORDERS=str(tmp_path / "orders")) as hora:
            hora.delaybeforesend = None
            hora.sendline([f"Answer {given}", "y"][hora.expect(PROMPTS)])
            if finished := hora.expect(PROMPTS) == 2:
                assert "The spec is approved" in hora.before
            elif way == "kill":
                hora.kill(signal.SIGKILL)
            elif given % 2:
                hora.sendintr()
            else:
                hora.send("\x04" * 3)  # Leaves each section of the round.
            hora.expect(pexpect.EOF)
            assert "Traceback" not in hora.before
            assert hora.wait() == (0 if finished else None if way == "kill" else 130 if given % 2 else 3)
        assert decided(root) == given
    assert (root / SPEC).read_text() == WHOLE
    assert [asked.answer for asked in dialogue(root).questions] == ["Answer 1", "Answer 2"]
    orders = (tmp_path / "orders").read_text().split()
    assert len(orders) == len(set(orders)) == 8


def test_from_an_empty_folder_with_an_edit_that_outlives_a_kill(tmp_path):
    with start(tmp_path, EDITOR="sed -i.bak s/14/21/") as hora:
        hora.delaybeforesend = None
        hora.expect("What do you want to build")
        for typed in ("A lending shelf", "", "2", "y", "y"):
            hora.expect(PROMPTS)
            hora.sendline(typed)
        hora.expect(PROMPTS)
        assert "* A loan lasts 14 days." in hora.before and "⟦" not in hora.before
        hora.sendline("e")
        hora.expect(PROMPTS)
        hora.kill(signal.SIGKILL)
    assert [asked.answer for asked in dialogue(tmp_path).questions] == ["A lending shelf", "Two weeks", "Anyone"]
    assert "21" not in (tmp_path / SPEC).read_text()
    with start(tmp_path) as hora:
        hora.expect(PROMPTS)
        assert "  A loan lasts 21 days." in hora.before
        hora.sendline("y")
        hora.expect(PROMPTS)
    assert "A loan lasts 21 days." in (tmp_path / SPEC).read_text()
