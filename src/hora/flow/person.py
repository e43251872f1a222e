"""The person, as the flow sees them."""

import getpass
from typing import Protocol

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


class Absent:
    """Nobody is there, so every decision waits."""

    name = how = ""

    def approve(self, section: Section) -> bool:
        return False

    def answer(self, question: Question) -> str:
        return ""


def person_name(repo: Repo) -> str:
    return repo.setting("user.name") or getpass.getuser()
