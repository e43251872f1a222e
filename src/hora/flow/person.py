"""The person, as the flow sees them."""

import getpass
from dataclasses import dataclass
from typing import Literal, Protocol

from hora.records.dialogue import Asked
from hora.records.questions import Question
from hora.repos.git import Repo
from hora.spec.model import Section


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


class Person(Protocol):
    name: str
    how: str  # How their decisions reach us, for the record.

    def answer(self, question: Question) -> str:
        """To a question of the build. Nothing leaves it open."""
        ...

    def reply(self, asked: Asked) -> str:
        """To a question of the interview. Nothing leaves it for later."""
        ...

    def judge(self, shown: Shown) -> Verdict: ...


class Absent:
    """Nobody is there, so every decision waits."""

    name = how = ""

    def answer(self, question: Question) -> str:
        return ""

    def reply(self, asked: Asked) -> str:
        return ""

    def judge(self, shown: Shown) -> Verdict:
        return Verdict("later")


def person_name(repo: Repo) -> str:
    return repo.setting("user.name") or getpass.getuser()
