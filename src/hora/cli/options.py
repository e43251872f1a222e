"""What several commands take, and finding the project that they act on."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from hora.base.errors import HoraError
from hora.cli import completion
from hora.records.store import Store, find_project

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)

agent = click.option("--agent", metavar="NAME", help="claude (the default), codex, acp, editor or replay.")
lanes = click.option("--lanes", type=click.IntRange(1), metavar="N", help="Features built at once. 1 is serial.")
budget = click.option(
    "--budget", type=click.FloatRange(0.01), metavar="DOLLARS", help="Pause once the version has cost this much."
)
unattended = click.option("--unattended", is_flag=True, help="Never prompt. Questions wait in the records.")
record = click.option(
    "--record",
    "recording",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    metavar="DIR",
    help="Play back this recording, and add what it lacks.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
version = click.option(
    "--version", metavar="V", shell_complete=completion.versions, help="The default is the open version."
)
relayed = click.option("--relayed", is_flag=True, help="An editor is passing on the person's words.")


def of_a_run(command: F) -> F:
    return agent(lanes(budget(unattended(record(command)))))


def given(**own: Any) -> dict[str, Any]:
    """The options of a run may stand before the command or after it."""
    before: dict[str, Any] = click.get_current_context().obj
    return before | {name: value for name, value in own.items() if value}


def store() -> Store:
    return Store(find_project(Path.cwd()))


def project(*, interactive: bool) -> Path:
    """An empty folder becomes a project, where somebody is there to say what to build."""
    here = Path.cwd()
    try:
        return find_project(here)
    except HoraError:
        if not interactive or any(entry.name not in (".git", ".DS_Store") for entry in here.iterdir()):
            raise
    from hora.flow.init import init

    init(here)
    print("This folder was empty, and is now a Hora project.")
    return here


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False))
