"""Verifying and releasing a version."""

import click

from hora.cli import options
from hora.cli.options import store


@click.command()
@click.option("--audit", is_flag=True, help="Also look up the dependencies' vulnerabilities.")
@options.as_json
def verify(audit: bool, as_json: bool) -> None:
    """Run every measured gate again, with no model.

    \b
    hora verify                  can this version ship?
    hora verify --audit --json   in CI
    """
    from hora.cli.verifying import verify

    verify(store(), audit=audit, as_json=as_json)


@click.command()
@click.option("--push", is_flag=True, help="Push the release branches, for protected trunks.")
def release(push: bool) -> None:
    """Verify the version, merge it into the trunks and tag it.

    \b
    hora release          once the sweep has passed, and again after a merge on the git host
    hora release --push   hand the release branches to the git host
    """
    from hora.cli.verifying import release

    release(store(), push)
