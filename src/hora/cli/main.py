"""The command line: the bare `hora`, the list of commands, and where errors end."""

import atexit
import gc
import os
import signal
import sys
from typing import Any

import click

from hora.base.errors import HoraError
from hora.base.text import plain
from hora.cli import options
from hora.cli.commands import adopting, decisions, editor, hotfix, packs, phases, reading, shipping, spec, starting
from hora.cli.commands.group import Commands
from hora.cli.options import given, project


def _change_folder(_context: click.Context, _option: click.Parameter, folder: str | None) -> None:
    if folder:
        os.chdir(folder)


@click.group(cls=Commands, invoke_without_command=True, context_settings={"max_content_width": 110})
@click.option(
    "-C",
    type=click.Path(exists=True, file_okay=False),
    metavar="DIR",
    is_eager=True,
    expose_value=False,
    callback=_change_folder,
    help="Run as if started in DIR.",
)
@options.of_a_run
@click.pass_context
def hora(context: click.Context, /, **chosen: Any) -> None:
    """Turns your notes into an approved spec, and that into accepted software. With no command, goes on from where
    the project stands.

    \b
    hora demo                 build the example, with no model
    hora init myproject-app   start a project
    hora                      go on: interview, build, accept
    hora status               see what is done, and what needs you
    """
    context.obj = chosen
    if context.invoked_subcommand is None:
        from hora.cli.running import run
        from hora.flow.conductor import PHASES

        run(project(interactive=sys.stdin.isatty() and not chosen["unattended"]), PHASES, **given())


for _command in (
    *(starting.init, packs.equip, packs.pack, adopting.adopt),
    *(spec.spec, phases.setup, phases.plan, phases.build, phases.accept),
    *(reading.status, reading.why, reading.report, reading.preview),
    *(decisions.answer, decisions.waive, decisions.feedback),
    *(shipping.verify, shipping.release, hotfix.hotfix),
    *(starting.doctor, starting.demo, starting.print_completion),
    *(editor.next_orders, editor.submit, editor.approve, editor.comment),
):
    hora.add_command(_command)


def collect_rarely() -> None:
    """Nearly all that a command reads stays in use, and looking through it for garbage takes a tenth of the time."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main() -> None:
    """The one place where an error becomes a message and an exit code."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell starts background jobs with it ignored.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    collect_rarely()
    try:
        hora(prog_name="hora")
    except HoraError as error:
        print(plain(str(error)), file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        print(plain(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}."), file=sys.stderr)
        sys.exit(HoraError.exit_code)
