"""Getting started: a project, the machine, the example and the shell."""

from pathlib import Path

import click

from hora.cli import completion, options
from hora.cli.options import given


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option("--pack", metavar="NAME", multiple=True, help="Equip these packs instead of Hora's own.")
def init(folder: Path, pack: tuple[str, ...]) -> None:
    """Start an orchestration repository in DIR.

    \b
    hora init shop-app   a new project
    hora init .          in this folder, keeping what it holds
    """
    from hora.flow.init import init
    from hora.stack.packs import DEFAULT_PACKS

    init(folder.resolve(), pack or DEFAULT_PACKS)
    print(f"{folder} is ready. Put any notes in specs/1.0.0/request/, then run `hora` there, or /hora in your editor.")


@click.command()
@options.agent
def doctor(agent: str | None) -> None:
    """Check this machine's tools, browser, sandbox and login. It spends nothing.

    \b
    hora doctor                 with the agent of the settings
    hora doctor --agent codex   with another
    """
    from hora.cli.doctor import doctor

    doctor(given(agent=agent)["agent"])


@click.command()
@click.argument("folder", metavar="[DIR]", type=options.PATH, default="hora-demo")
@options.lanes
def demo(folder: Path, lanes: int | None) -> None:
    """Build the example from a recording, with live gates. It needs no model or key.

    \b
    hora demo                     into ./hora-demo
    hora demo example --lanes 1   one checkpoint at a time
    """
    from hora.cli.running import demo

    demo(folder, given(lanes=lanes)["lanes"])


@click.command("completion")
@click.argument("shell", type=click.Choice(completion.SHELLS))
def print_completion(shell: str) -> None:
    """Print the script that completes commands and ids in your shell.

    \b
    hora completion bash > ~/.local/share/bash-completion/completions/hora
    hora completion zsh > ~/.zfunc/_hora
    hora completion fish > ~/.config/fish/completions/hora.fish
    """
    print(completion.script(click.get_current_context().find_root().command, shell))
