"""What a person looks at instead of the code."""

from pathlib import Path

import click

from hora.base.text import plain
from hora.cli import completion, options
from hora.cli.options import print_json, store


@click.command()
@options.as_json
def status(as_json: bool) -> None:
    """Show where things stand, and what needs a person.

    \b
    hora status          each feature's checkpoints, and the open questions
    hora status --json   the same, for a script
    """
    from hora.flow.last_status import current_status

    facts = current_status(store())
    if as_json:
        print_json(facts)
    else:
        from hora.cli.overview import show_status

        show_status(facts)


@click.command()
@click.argument("feature", shell_complete=completion.features)
@click.option("--all", "everything", is_flag=True, help="Every attempt, and the evidence in full.")
@options.as_json
def why(feature: str, everything: bool, as_json: bool) -> None:
    """Tell a feature's story from the records.

    \b
    hora why sign-in         questions, setbacks, findings, evidence and cost
    hora why sign-in --all   with every attempt
    hora why sweep --json    the version's own acceptance, for a script
    """
    from hora.cli.why import show_story
    from hora.flow.story import story

    facts = story(store(), feature)
    print_json(facts) if as_json else show_story(facts, everything)


@click.command()
@click.option("-o", "--output", metavar="FILE", type=options.PATH, help="The default is .hora/cache/report.html.")
def report(output: Path | None) -> None:
    """Write one HTML file that says whether the version can ship, and why.

    \b
    hora report                 write it, and print where it is
    hora report -o 1.0.0.html   write a copy to send to someone
    """
    from hora.report.page import write_report

    print(plain(f"The report is in {write_report(store(), output)}"))


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8400, help="The first port to use.")
def preview(port: int) -> None:
    """Run the release branch on seed data, to try by hand.

    \b
    hora preview               prints the address, the sign-ins and what to try
    hora preview --port 9000   on another port
    """
    from hora.cli.running import preview

    preview(store(), port)
