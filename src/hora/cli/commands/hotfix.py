"""`hora hotfix`."""

import sys
from typing import Any

import click

from hora.base.text import called
from hora.cli import options

_LANDED = "The hotfix has landed on the trunk, and is ready to deploy. /hora pays its debt."


@click.command()
@click.argument("sentence", required=False)
@click.option("--answer", metavar="TEXT", help="Answer the hotfix's open question, and go on.")
@click.option("--drop", is_flag=True, help="Give up the hotfix that is under way.")
@click.option("--push", is_flag=True, help="Push its branch, for a protected trunk.")
@options.relayed
@options.agent
@options.budget
@options.unattended
@options.record
def hotfix(sentence: str | None, answer: str | None, drop: bool, push: bool, relayed: bool, **chosen: Any) -> None:
    """Fix a bug in the released version. SENTENCE says what "fixed" means. With none, the hotfix goes on.

    \b
    hora hotfix "A title is stored trimmed"   start one
    hora hotfix                               go on after a stop, or a merge on the git host
    hora hotfix --push                        push its branch, for a protected trunk
    """
    from hora.cli.deciding import terminal
    from hora.cli.progress import Progress
    from hora.cli.terminal import say
    from hora.flow.conductor import Options
    from hora.flow.hotfix import command
    from hora.flow.notify import notifying
    from hora.flow.person import Absent
    from hora.flow.relay import make_way, reporting_end
    from hora.flow.settings import load_settings

    if (sentence is not None) + (answer is not None) + drop > 1:
        raise click.UsageError("Give a sentence, --answer or --drop, but only one of them.")
    store, given = options.store(), options.given(**chosen)
    root, person, how = store.root, terminal(store), "relayed" if relayed else "typed"
    make_way(store, dropping=drop)
    if drop:
        say(command.drop(root, person.name))
        return
    if sentence is not None:
        say(f"#{command.begin(root, sentence, person.name, how)} is on record.")
    if answer is not None:
        command.answer(root, answer, person.name, how)
    if relayed:
        say("`hora next --hotfix` goes on with it.")
        return
    present = Absent() if given.pop("unattended") or not sys.stdin.isatty() else person
    with reporting_end(store, _LANDED), notifying(load_settings(root).notify, root, Progress()) as tell:
        landing = command.go_on(root, Options(**given), present, tell, push=push)
    say("\n", (f"#{landing.hotfix} is ready to deploy. ", "bold green"), f"{landing.where}.")
    if landing.caught_up:
        say(f"{landing.caught_up} has caught up.")
    owing = ", ".join(map(called, landing.features))
    say(f"It had no acceptance review, so {owing} must pass checkpoint 18 again. `hora` does that.")
