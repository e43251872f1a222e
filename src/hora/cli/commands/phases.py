"""The commands that go only as far as one phase."""

from typing import TYPE_CHECKING, Any

import click

from hora.cli import options
from hora.cli.options import given, store

if TYPE_CHECKING:
    from hora.flow.conductor import Phase


def _phase(name: "Phase", description: str) -> click.Command:
    examples = f"hora {name}\nhora {name} --unattended --budget 50   never prompt, and pause at $50"

    @click.command(name, help=f"{description}\n\n\b\n{examples}")
    @options.of_a_run
    def phase(**chosen: Any) -> None:
        from hora.cli.running import run

        run(store().root, [name], **given(**chosen))

    return phase


setup = _phase("setup", "Create the repositories, and prove their baseline.")
plan = _phase("plan", "Write the task files and contracts.")
build = _phase("build", "Take each feature through its checkpoints.")
accept = _phase("accept", "Sweep the version, once every feature is accepted.")
