"""Printing and prompting."""

import signal

from rich.console import Console
from rich.text import Text

from hora.base.text import plain

Part = str | tuple[str, str]

console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)


def as_text(*parts: Part) -> Text:
    """Each part is text, or text with a style. None of it is taken for markup or obeyed by the terminal."""
    return Text.assemble(*(plain(p) if isinstance(p, str) else (plain(p[0]), p[1]) for p in parts))


def say(*parts: Part, wrap: bool = False, cut: bool = False) -> None:
    """On a terminal, `wrap` breaks a long line between words and `cut` ends it at the edge. A pipe gets it whole."""
    text = as_text(*parts)
    if cut and console.is_terminal:
        text.truncate(console.width - 1, overflow="ellipsis")
    console.print(text, soft_wrap=not (wrap and console.is_terminal))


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
