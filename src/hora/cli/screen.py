"""Text that is fitted to the terminal."""

from rich.console import Console
from rich.text import Text

from hora.base.text import plain
from hora.cli.terminal import Part

console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)


def as_text(*parts: Part) -> Text:
    return Text.assemble(*(plain(p) if isinstance(p, str) else (plain(p[0]), p[1]) for p in parts))


def show(*parts: Part, cut: bool = False) -> None:
    """A line, above the live view if there is one. At a terminal's edge it is wrapped, or `cut`."""
    text = as_text(*parts)
    if cut and console.is_terminal:
        text.truncate(console.width - 1, overflow="ellipsis")
    console.print(text, soft_wrap=not console.is_terminal)
