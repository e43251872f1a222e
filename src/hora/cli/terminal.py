"""The person at the terminal."""

from rich.console import Console
from rich.text import Text

from hora.base.text import plain
from hora.records.questions import Question
from hora.spec.model import Section

console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)


def say(*parts: str | tuple[str, str]) -> None:
    """Each part is text, or text with a style. None of it is taken for markup or obeyed by the terminal."""
    console.print(Text.assemble(*(plain(p) if isinstance(p, str) else (plain(p[0]), p[1]) for p in parts)))


def prompt(text: str) -> str | None:
    """Nothing once the input has ended."""
    try:
        return input(text).strip()
    except EOFError:
        print()
        return None


class Terminal:
    def __init__(self, name: str, how: str) -> None:
        self.name, self.how = name, how

    def approve(self, section: Section) -> bool:
        console.rule(Text(plain(str(section.place))), align="left", style="dim")
        # As written, since rendering would hide comments, and those are approved too.
        for line in section.text.strip().splitlines():
            say((line, "bold" if line.startswith("#") else "dim" if line.startswith("<!--") else ""))
        return (prompt("\nApprove this text? [y/N] ") or "").lower() in ("y", "yes")

    def answer(self, question: Question) -> str:
        say("\n", (f"{question.id}. {question.title}", "bold"), f"  #{question.feature}" if question.feature else "")
        say(question.detail)
        options = {str(number): option for number, option in enumerate(question.options, 1)}
        for number, option in options.items():
            say(f"  {number}. {option}", (" (suggested)" if option == question.suggested else "", "dim"))
        typed = prompt(f"{'A number, or your' if options else 'Your'} answer (Enter leaves it open): ") or ""
        return options.get(typed, typed)
