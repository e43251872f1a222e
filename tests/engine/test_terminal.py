"""The live view, completion and help, as a terminal and a shell get them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import click
import pexpect
import pyte
import pytest
from rich.console import Console

from hora.cli.main import hora
from hora.cli.progress import Progress
from hora.flow.board import Board, Busy
from hora.flow.checkpoints import CHECKPOINTS
from hora.flow.preview import sign_in_fields
from hora.flow.standing import Step

DRIVER = ["-m", "fixture.driver", "--agent=editor"]
COLOUR = re.compile(r"\x1b\[(\d+;)*[349][0-8](;\d+)*m")


def on_a_terminal(project, until, rows=24, columns=80, **env):
    """All that was written up to `until`, and the screen that it leaves."""
    kept = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS", "LINES")}
    env = kept | {"PYTHONPATH": str(Path(__file__).parents[1]), "TERM": "xterm"} | env
    options = {"cwd": project.root, "env": env, "encoding": "utf-8", "timeout": 120, "dimensions": (rows, columns)}
    with pexpect.spawn(sys.executable, DRIVER, **options) as run:
        run.expect(until)
        written = run.before + (run.after if isinstance(run.after, str) else "")
    pyte.Stream(screen := pyte.Screen(columns, rows)).feed(written)
    return written, screen


def shows_no_view(screen):
    return not screen.cursor.hidden and not any(
        "──" in line or "◐" in line or "of $" in line for line in screen.display
    )


@pytest.mark.full
def test_the_view_shows_the_lane_and_gives_way_to_a_prompt(at):
    project = at("tags/17", "siblings")
    project.standing.questions.ask("Is the disk mended?", "", feature="_sweep", category="environment")
    written, screen = on_a_terminal(project, "Your answer.*: ")
    plain = re.sub(r"\x1b\[[\d;]*m", "", written)
    assert re.search(r"#tags +[●◐○ -]*◐[●◐○ -]* \d+\. \w+", plain) and COLOUR.search(written)
    assert "1 of 2 features accepted" in plain and "of $200.00" in plain and "Waiting for you: Q1" in plain
    assert shows_no_view(screen) and screen.display[screen.cursor.y].startswith("Your answer")
    assert any("✓ #tags 18. Acceptance" in line for line in screen.display)


def test_ctrl_c_clears_the_view_and_no_color_leaves_no_colour(at):
    stop = "SIGINT order notes/18-*"
    written, screen = on_a_terminal(at("notes/17"), pexpect.EOF, 8, 40, NO_COLOR="1", STOP=stop)
    assert "0 of 1 feature accepted" in written and not COLOUR.search(written)
    assert shows_no_view(screen) and any("Stopped." in line for line in screen.display)


def test_a_pipe_gets_plain_lines(at):
    out = at("notes/17").hora("--agent=editor", module="fixture.driver", STOP="SIGINT order notes/18-*").stdout
    assert "… #notes 18. Acceptance: reviewer: accept\n" in out
    assert "\x1b" not in out and "──" not in out


@pytest.mark.parametrize(("columns", "rows"), [(200, 50), (80, 24), (40, 10), (20, 5), (10, 2)])
def test_a_frame_fits_any_terminal(columns, rows):
    def busy(name):
        steps = [Step(name, CHECKPOINTS[number - 1], "", str(number)) for number in (6, 11)]
        return Busy(name, dict.fromkeys(range(1, 19), "open"), steps)

    spending = {"calls": 9000, "seconds": 1e6, "tokens": 1e9, "dollars": 150.0}
    board = Board("shop 1.0.0", 500, 250, [busy(f"在庫-{'x' * n}") for n in range(40)], ["Q1"] * 50, spending, 200)
    progress, console = Progress(), Console(width=columns, height=rows, soft_wrap=True)
    for progress._board in (board, replace(board, busy=[])):
        with console.capture() as captured:
            console.print(progress)
        lines = captured.get().splitlines()
        assert any(line.startswith("250 of") for line in lines[:2]) and len(lines) < rows
        assert max(map(console.measure, lines)).maximum < columns
        assert columns < 40 or "$150.00 of $200.00" in captured.get()
        assert columns < 40 or not progress._board.busy or "in progress" in captured.get()


def commands(group=hora, path=("hora",)):
    yield path, group
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, (*path, name))


def parse(words):
    """As far as click goes before it calls the command."""
    command, context = hora, None
    while True:
        context = command.make_context("hora", words, parent=context)
        if not isinstance(command, click.Group) or not (words := [*context._protected_args, *context.args]):
            return command
        _, command, words = command.resolve_command(context, words)


@pytest.mark.parametrize(("path", "command"), list(commands()), ids=[" ".join(path) for path, _ in commands()])
def test_each_command_has_examples_that_work(path, command):
    lines = (line.strip() for line in command.help.partition("\b")[2].splitlines())
    examples = [re.split(r"\s{2,}| [|>] ", line)[0] for line in lines if line.startswith("hora")]
    reached = {parse(shlex.split(example)[1:]) for example in examples}
    assert reached & {each for _, each in commands(command)}


SHELLS = {
    "bash": 'eval "$(hora completion bash)"; COMP_WORDS=(LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); '
    '_hora_completion hora; printf "%s\\n" "${COMPREPLY[@]}"',
    "zsh": 'compdef() { }; _describe() { print -l ${(P)3} }; eval "$(hora completion zsh)"; '
    "words=(LINE); CURRENT=$#words; _hora_completion",
    "fish": "hora completion fish | source; complete -C 'LINE'",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_shell_completes_commands_features_and_questions(at, shell, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    project = at("new")
    project.standing.questions.ask("Is it: $(touch x), or\nnot?", "", feature="notes", category="environment")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "HOME": str(tmp_path)}

    def complete(line):
        done = subprocess.run(
            [shell, "-c", SHELLS[shell].replace("LINE", line)], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert not done.stderr
        return [re.split("[:\t]", each)[0] for each in done.stdout.splitlines() if each]

    assert complete("hora feedb") == ["feedback"]
    assert complete("hora -C project why no") == ["notes"]
    assert complete("hora -C project answer Q") == ["Q1"]
    assert complete("hora why no") == []  # It is no project.


def test_a_sign_in_shows_the_fields_of_a_nested_body():
    body = {"input": {"email": "a@example.com", "password": "two words"}, "remember": True}
    assert sign_in_fields(body) == "email a@example.com, password two words, remember true"
