"""Commands through which a person decides."""

import sys

from hora.base.errors import HoraError
from hora.base.text import count
from hora.cli.terminal import Terminal, say
from hora.flow.approval import approve_spec
from hora.flow.decisions import decide, find_question
from hora.flow.person import person_name
from hora.flow.preflight import require_sound
from hora.flow.standing import Standing
from hora.records.inbox import Decision
from hora.records.store import Store


def terminal(store: Store) -> Terminal:
    return Terminal(person_name(store.repo), "typed" if sys.stdin.isatty() else "piped")


def answer(store: Store, question_id: str | None, text: str | None, relayed: bool) -> None:
    standing, person = Standing.read(store), terminal(store)
    if text is not None and not text.strip():
        raise HoraError("The answer is empty.")
    questions = [find_question(standing, question_id)] if question_id else standing.questions.open()
    if not questions:
        say("No question is open.")
    for question in questions:
        if said := text or person.answer(question):
            decide(
                store,
                Decision(question.id, said, person.name, "relayed" if relayed else "typed" if text else person.how),
            )
            say(f"{question.id} is answered. Run `hora` to go on, unless it is running.")


def approve(store: Store) -> None:
    require_sound(Standing.read(store).spec)
    with store.locked():
        approved = approve_spec(Standing.read(Store(store.root)), terminal(store))
    say(f"Approved {count(approved, 'section')}." if approved else "Every section is approved already.")
