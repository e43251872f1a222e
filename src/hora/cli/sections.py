"""A section on screen, before its approval. It is shown as written, since comments are approved too."""

from rich.text import Text

from hora.cli.screen import as_text, console
from hora.cli.terminal import say
from hora.flow.interview.marks import marked_lines, unmarked
from hora.flow.person import Shown


def _line(gutter: tuple[str, str], text: Text) -> None:
    rows = text.wrap(console, max(20, console.width - 2)) if console.is_terminal else [text]
    for row in rows:
        row.rstrip()
        console.print(as_text(gutter) + row)


def show_section(shown: Shown) -> None:
    source = "Proposed" if shown.id else str(shown.section.place)
    say("")
    console.rule(as_text((f"{source}: {shown.section.title}", "bold")), align="left", style="dim")
    old, new, gutters = set(shown.before.splitlines()), unmarked(shown.text).splitlines(), set()
    for line, pieces in zip(new, marked_lines(shown.text), strict=False):
        style = "bold" if line.startswith("#") else "dim" if line.startswith("<!--") else ""
        fresh = bool(old and line.strip()) and line not in old
        gutter = ("* ", "yellow") if any(own for _, own in pieces) else ("+ ", "green") if fresh else ("  ", "")
        gutters.add(gutter[0])
        _line(gutter, as_text(*((piece, "yellow" if own else style) for piece, own in pieces)))
    if gone := [line for line in shown.before.splitlines() if line.strip() and line not in new]:
        say(("\nIt replaces these lines:" if shown.text else "This section is removed:", "bold"))
        for line in gone:
            _line(("- ", "red"), as_text((line, "dim")))
    elif not shown.text:
        say(("This section is removed.", "bold"))
    console.rule(style="dim")
    keys = (("* ", "the model's own proposal", "yellow"), ("+ ", "new or changed", "green"))
    if legend := [(f"{mark}{meaning}   ", style) for mark, meaning, style in keys if mark in gutters]:
        say(*legend)
    for notes, opening, style in (
        (shown.losses, "", "red"),
        (shown.reopens, "Reopens ", "yellow"),
        (shown.problems, "Problem: ", "red"),
    ):
        for note in notes:
            say((opening + note, style), wrap=True)
