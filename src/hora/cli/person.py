"""The person at the terminal."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from hora.base.errors import HoraError
from hora.base.files import read_text, write_text
from hora.cli.sections import show_section
from hora.cli.terminal import prompt, say
from hora.flow.interview.marks import unmarked
from hora.flow.person import Shown, Verdict
from hora.records.dialogue import Asked
from hora.records.questions import Question


def _edited(text: str) -> str | None:
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory(prefix="hora-") as folder:
        write_text(path := Path(folder, "section.md"), text + "\n")
        try:
            subprocess.run([*shlex.split(command), str(path)], check=True)
            return read_text(path).strip() or None
        except (OSError, ValueError, subprocess.CalledProcessError, HoraError):
            say((f"`{command}` gave no text back, so nothing has changed. $EDITOR names the editor.", "red"))
            return None


def _options(options: list[str], suggested: str) -> None:
    for number, option in enumerate(options, 1):
        say(f"  {number}. {option}", (" (suggested)" if option == suggested else "", "dim"), wrap=True)


def _chosen(typed: str, options: list[str]) -> str:
    """A number stands for an option only here, where the person has just seen them numbered."""
    return {str(number): option for number, option in enumerate(options, 1)}.get(typed, typed)


class Terminal:
    def __init__(self, name: str, how: str) -> None:
        self.name, self.how = name, how

    def judge(self, shown: Shown) -> Verdict:
        show_section(shown)
        offered = {
            "yes": shown.approvable,
            "wording only": shown.may_be_wording,
            "comment": bool(shown.id),
            "edit": bool(shown.text) and self.how == "typed",
            "later": True,
        }
        words = [word for word, possible in offered.items() if possible]
        while True:
            typed = (prompt(f"Approve this text? {', '.join(f'[{w[0]}]{w[1:]}' for w in words)}: ") or "").lower()
            match "later" if typed in ("", "n", "no") else next((w for w in words if w.startswith(typed)), ""):
                case "yes":
                    return Verdict("approve")
                case "wording only":
                    return Verdict("wording")
                case "later":
                    return Verdict("later")
                case "comment" if said := prompt("What should change? "):
                    return Verdict("comment", said)
                case "edit" if text := _edited(unmarked(shown.text)):
                    return Verdict("edit", text)

    def reply(self, asked: Asked) -> str:
        suggested = asked.options[0] if asked.options else ""
        say("\n", (asked.text, "bold"), wrap=True)
        if asked.context:
            say(asked.context, wrap=True)
        _options(asked.options, suggested)
        hint = "Enter for 1, a number or your own words; " if suggested else ""
        while (typed := prompt(f"Your answer ({hint}/later): ")) == "" and not suggested:
            continue
        return "" if typed is None or typed == "/later" else _chosen(typed, asked.options) or suggested

    def answer(self, question: Question) -> str:
        say("\n", (f"{question.id}. {question.title}", "bold"), f"  #{question.feature}" if question.feature else "")
        say(question.detail)
        _options(question.options, question.suggested)
        typed = prompt(f"{'A number, or your' if question.options else 'Your'} answer (Enter leaves it open): ")
        return _chosen(typed or "", question.options)
