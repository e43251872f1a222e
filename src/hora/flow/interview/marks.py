"""The marks that a model puts around its own ideas. They are shown to the person, and never written."""

import re

OPEN, CLOSE = "⟦", "⟧"


def unmarked(text: str) -> str:
    return text.replace(OPEN, "").replace(CLOSE, "")


def balanced(text: str) -> bool:
    found = re.findall(f"[{OPEN}{CLOSE}]", text)
    return found == [OPEN, CLOSE] * (len(found) // 2)


def marked_lines(text: str) -> list[list[tuple[str, bool]]]:
    """Each line in pieces, with whether the piece is the model's own."""
    lines: list[list[tuple[str, bool]]] = [[]]
    for number, run in enumerate(re.split(f"[{OPEN}{CLOSE}]", text)):
        for later, piece in enumerate(run.split("\n")):
            lines += [[]] if later else []
            lines[-1] += [(piece, bool(number % 2))] if piece else []
    return lines
