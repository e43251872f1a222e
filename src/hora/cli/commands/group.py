"""A command that has subcommands."""

import sys
from typing import Any

import click


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order in which a project meets them."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(130)
