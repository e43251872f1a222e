"""Printing lines and prompting. Whatever needs the terminal's size is in `screen.py`, which is slow to import."""

import os
import signal
import sys
from functools import cache

import click

from hora.base.text import plain

Part = str | tuple[str, str]  # Text, or text with a style. None of it is taken for markup or obeyed by the terminal.


@cache
def _codes(style: str, coloured: bool) -> str:
    words = style.split()
    colour = next((word for word in words if coloured and word not in ("bold", "dim")), None)
    return click.style("", fg=colour, bold="bold" in words or None, dim="dim" in words or None, reset=False)


def say(*parts: Part, wrap: bool = False) -> None:
    """On a terminal, `wrap` breaks a long line between words. A pipe gets it whole, and with no styles."""
    pairs = [(part, "") if isinstance(part, str) else part for part in parts]
    if not (sys.stdout.isatty() or os.environ.get("FORCE_COLOR")) or os.environ.get("TERM") == "dumb":
        print(plain("".join([text for text, _ in pairs])), flush=True)
    elif wrap:
        from hora.cli.screen import as_text, console

        console.print(as_text(*parts), soft_wrap=False)
    else:
        coloured = not os.environ.get("NO_COLOR")
        coded = ((_codes(style, coloured), plain(text)) for text, style in pairs)
        print("".join(f"{codes}{text}\x1b[0m" if codes else text for codes, text in coded), flush=True)


def prompt(text: str) -> str | None:
    """Nothing once the input has ended."""
    # Inside an event loop, Ctrl-C would only ask the task to stop, and the prompt would go on waiting.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return plain(input(text)).strip()
    except EOFError:
        print()
        return None
    finally:
        signal.signal(signal.SIGINT, before)
