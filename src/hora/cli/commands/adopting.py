"""`hora adopt`."""

from pathlib import Path
from typing import Any

import click

from hora.cli import options


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("sources", metavar="[NAME=]SOURCE...", nargs=-1, required=True)
@click.option("--version", metavar="V", default="", help="The first version to build. The default follows the tags.")
@options.of_a_run
def adopt(folder: Path, sources: tuple[str, ...], version: str, **chosen: Any) -> None:
    """Start an orchestration repository in DIR, around existing repositories: paths or git URLs.

    \b
    hora adopt shop-app ../shop-api ../shop-web   clone two repositories into a new project
    hora adopt tool-app cli=../tool               choose the clone's folder
    """
    from hora.cli.running import run
    from hora.cli.terminal import say
    from hora.flow.adopt.wrapping import wrap
    from hora.flow.settings import load_settings

    root, given = folder.resolve(), options.given(**chosen)
    for note in wrap(root, sources, version):
        say(note)
    if (given["agent"] or load_settings(root).agent) == "editor":
        say(f"Now type /hora in your editor, in {folder}. The handbook comes first, and then the spec.")
        return
    say(f"If this stops, `hora` in {folder} goes on from there.\n")
    run(root, ["spec"], **given)
