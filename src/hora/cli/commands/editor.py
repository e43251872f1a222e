"""What `/hora` runs in an editor."""

from typing import Any

import click

from hora.base.text import plain
from hora.cli import options
from hora.cli.options import given, print_json, store


@click.command("next")
@click.option("--again", is_flag=True, help="Take back the leases of workers that are gone.")
@click.option("--spec", "spec_only", is_flag=True, help="End once the spec is approved.")
@click.option("--hotfix", "mending", is_flag=True, help="Go on with the hotfix that is under way.")
@options.lanes
@options.budget
@options.record
def next_orders(again: bool, spec_only: bool, mending: bool, **chosen: Any) -> None:
    """For /hora: start the engine if needed, and lease its orders.

    \b
    hora next --again   the first time
    hora next           from then on
    """
    from hora.flow.relay import next_for_editor

    values = given(**chosen)
    flags = {"--lanes": values["lanes"], "--budget": values["budget"], "--record": values["recording"]}
    words = [f"{flag}={value}" for flag, value in flags.items() if value]
    words += ["hotfix"] if mending else ["spec"] if spec_only else []
    print_json(next_for_editor(store(), words, again=again))


@click.command()
@click.argument("lease")
@click.option("--failed", metavar="WHY", default="", help="The worker gave no report.")
@click.option("--tokens", type=click.IntRange(0), metavar="N", help="What the worker used, if known.")
def submit(lease: str, failed: str, tokens: int | None) -> None:
    """For /hora: hand in the report that a worker wrote.

    \b
    hora submit LEASE --tokens 52000            the worker has finished
    hora submit LEASE --failed "It timed out"   it could not
    """
    from hora.agents.mailbox import Mailbox
    from hora.agents.order import Usage

    mailbox = Mailbox(store().cache / "mailbox")
    mailbox.hear()
    print(plain(f"Handed in: {mailbox.submit(lease, Usage(tokens), failed)}"))


@click.command()
@click.argument("digests", metavar="DIGEST...", nargs=-1, required=True)
@click.option("--wording-only", is_flag=True, help="No meaning changes: reopen nothing.")
def approve(digests: tuple[str, ...], wording_only: bool) -> None:
    """For /hora: relay the person's approval of sections. `hora next` gave each digest with its text.

    \b
    hora approve 3f9a1c07be42 07be423f9a1c     two sections
    hora approve 3f9a1c07be42 --wording-only   keep the evidence
    """
    from hora.cli.deciding import relay

    relay(store(), list(digests), "wording" if wording_only else "approve")


@click.command()
@click.argument("digest")
@click.argument("text")
def comment(digest: str, text: str) -> None:
    """For /hora: relay what the person wants changed in a section.

    \b
    hora comment 3f9a1c07be42 "A loan lasts three weeks"
    """
    from hora.cli.deciding import relay

    relay(store(), [digest], "comment", text)
