"""Printing and prompting."""

import signal

from rich.console import Console
from rich.text import Text

from hora.base.text import plain

console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)


def as_text(*parts: str | tuple[str, str]) -> Text:
    """Each part is text, or text with a style. None of it is taken for markup or obeyed by the terminal."""
    return Text.assemble(*(plain(p) if isinstance(p, str) else (plain(p[0]), p[1]) for p in parts))


def say(*parts: str | tuple[str, str], wrap: bool = False) -> None:
    console.print(as_text(*parts), soft_wrap=not (wrap and console.is_terminal))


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
