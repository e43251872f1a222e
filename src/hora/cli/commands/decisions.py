"""A person's decisions."""

import click

from hora.cli import completion, options
from hora.cli.options import store


@click.command()
@click.argument("question", metavar="[ID]", required=False, shell_complete=completion.questions)
@click.argument("text", required=False)
@options.relayed
def answer(question: str | None, text: str | None, relayed: bool) -> None:
    """Answer a question, so that its feature can go on. With no ID, such as Q1, each open one is asked.

    \b
    hora answer                  be asked each open question
    hora answer Q1 "Try again"   answer one, even during a run
    """
    from hora.cli.deciding import answer

    answer(store(), question, text, relayed)


@click.command()
@click.argument("finding", metavar="ID", shell_complete=completion.findings)
@click.option("--reason", required=True, help="Why the risk is acceptable.")
@click.option("--until", metavar="DATE", help="Its last day, as YYYY-MM-DD.")
@options.relayed
def waive(finding: str, reason: str, until: str | None, relayed: bool) -> None:
    """Accept the risk of a finding, a debt or a gap, in your name. `status` and `verify` show their ids.

    \b
    hora waive f_1a2b3c --reason "Staff only"                      for good
    hora waive f_1a2b3c --reason "Staff only" --until 2030-06-30   for a time
    """
    from hora.cli.deciding import waive

    waive(store(), finding, reason, until, relayed)


@click.command()
@click.argument("feature", metavar="[FEATURE]", shell_complete=completion.features)
@click.argument("text", metavar="TEXT", required=False)
@click.option(
    "--about",
    type=click.Choice(["screen", "design", "behaviour", "data", "security"]),
    help="Where the fault is. The default is the screen if it has one, else the behaviour.",
)
@click.option("--spec", "spec_change", is_flag=True, help="It does what the spec says, and the spec should change.")
@options.relayed
def feedback(feature: str, text: str | None, about: str | None, spec_change: bool, relayed: bool) -> None:
    """Say what you dislike in the product. The feature goes back until a reviewer finds it settled.

    \b
    hora feedback sign-in "The button is cut off"             a finding
    hora feedback sign-in --about behaviour "It forgets me"   one for the backend
    hora feedback sign-in --spec "Lock it after five tries"   a change to the spec
    hora feedback --spec "Add a monthly summary"              something new
    """
    from hora.cli.deciding import give_feedback

    if about and spec_change:
        raise click.UsageError("--about is for a finding, and --spec for a change to the spec. Give one of them.")
    if text is None and len(feature.split()) == 1 and feature.isascii():
        raise click.UsageError(f"Say what you dislike, in quotes, after {feature}.")
    feature, text = ("", feature) if text is None else (feature, text)
    give_feedback(store(), feature, text, "spec" if spec_change else about or "", relayed)
