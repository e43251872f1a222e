"""`hora spec`, and its subcommands."""

from typing import Any

import click

from hora.base.errors import CheckFailed, HoraError
from hora.base.text import plain
from hora.cli import options
from hora.cli.commands.group import Commands
from hora.cli.options import given, print_json, project, store


@click.group(cls=Commands, invoke_without_command=True)
@options.of_a_run
@click.pass_context
def spec(context: click.Context, /, **chosen: Any) -> None:
    """Be interviewed until the spec is approved.

    \b
    hora spec         be interviewed, and stop before anything is built
    hora spec check   lint what you wrote by hand
    """
    if context.invoked_subcommand is None:
        from hora.cli.running import run

        run(project(interactive=True), ["spec"], **given(**chosen))


@spec.command("check")
@options.version
def spec_check(version: str | None) -> None:
    """Lint the spec.

    \b
    hora spec check                   the open version
    hora spec check --version 1.1.0   a later one
    """
    from hora.cli.specs import load_spec, summary

    found = load_spec(store(), version)
    if found.problems:
        raise CheckFailed("\n".join(map(str, found.problems)))
    print(summary(found))


@spec.command("show")
@options.version
@options.as_json
def spec_show(version: str | None, as_json: bool) -> None:
    """Print the spec, with all earlier versions applied.

    \b
    hora spec show | less                   read it
    hora spec show --version 1.0.0 --json   features, with their criteria's ids
    """
    from hora.cli.specs import as_data, load_spec

    found = load_spec(store(), version)
    if found.problems:
        raise HoraError("\n".join(map(str, found.problems)))
    print_json(as_data(found)) if as_json else print(plain(found.text), end="")


@spec.command("diff")
@options.version
def spec_diff(version: str | None) -> None:
    """List what a version adds, changes and drops, and check its number.

    \b
    hora spec diff --version 1.1.0   against the version before
    """
    from hora.cli.differences import show_differences

    show_differences(store(), version)


@spec.command("approve")
def spec_approve() -> None:
    """Show each unapproved section, and record your approval.

    \b
    hora spec approve   after you have written or edited spec.md
    """
    from hora.cli.deciding import approve

    approve(store())
