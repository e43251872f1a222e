"""The person, as the flow sees them."""

import getpass
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from hora.records.dialogue import Asked
from hora.records.questions import Question
from hora.repos.git import Repo
from hora.spec.model import Section


class Person(Protocol):
    name: str
    how: str  # How their decisions reach us, for the record.

    def approve(self, section: Section) -> bool:
        """Shows the whole text. False leaves it for later."""
        ...

    def answer(self, question: Question) -> str:
        """Nothing leaves it open."""
        ...


@dataclass(frozen=True)
class Shown:
    """A section that waits for approval, with all that the person should know first."""

    id: str  # The proposal's, or nothing for text that is in the file already.
    section: Section
    text: str  # With marks around the model's own ideas. Nothing if the section is to go.
    digest: str  # Of the exact text. A relayed approval must name it.
    before: str = ""  # The text that it replaces.
    losses: tuple[str, ...] = ()
    reopens: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    approvable: bool = True
    may_be_wording: bool = False


@dataclass(frozen=True)
class Verdict:
    action: Literal["approve", "wording", "comment", "edit", "later", "overtaken"]
    text: str = ""  # The comment, or the edited section.


@runtime_checkable
class Interviewee(Protocol):
    """A person who can do more than say yes or no."""

    def reply(self, asked: Asked) -> str:
        """Nothing leaves it for later."""
        ...

    def judge(self, shown: Shown) -> Verdict: ...


def reply_of(person: Person, asked: Asked) -> str:
    return person.reply(asked) if isinstance(person, Interviewee) else ""


def verdict_of(person: Person, shown: Shown) -> Verdict:
    if isinstance(person, Interviewee):
        return person.judge(shown)
    return Verdict("approve" if person.approve(shown.section) else "later")


class Absent:
    """Nobody is there, so every decision waits."""

    name = how = ""

    def approve(self, section: Section) -> bool:
        return False

    def answer(self, question: Question) -> str:
        return ""


def person_name(repo: Repo) -> str:
    return repo.setting("user.name") or getpass.getuser()
