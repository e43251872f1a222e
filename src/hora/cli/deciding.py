"""Commands through which a person decides."""

import sys
from collections.abc import Sequence
from datetime import date
from typing import Literal

from hora.base.errors import HoraError
from hora.base.text import count, one_line
from hora.cli.overview import name_of
from hora.cli.person import Terminal
from hora.cli.terminal import prompt, say
from hora.flow.approval import approve_spec
from hora.flow.decisions import decide, find_question, open_to_answer, revisions_due
from hora.flow.feedback import compose, request_path
from hora.flow.interview.draft import standing_of
from hora.flow.interview.waiting import answer_interview, relay_verdict
from hora.flow.person import Verdict, person_name
from hora.flow.standing import Standing
from hora.flow.story import find_feature
from hora.flow.waiving import waivable_text
from hora.records.inbox import Decision
from hora.records.store import Store


def terminal(store: Store) -> Terminal:
    return Terminal(person_name(store.repo), "typed" if sys.stdin.isatty() else "piped")


def answer(store: Store, question_id: str | None, text: str | None, relayed: bool) -> None:
    standing, person = standing_of(store), terminal(store)
    if text is not None and not text.strip():
        raise HoraError("The answer is empty.")
    how = "relayed" if relayed else "typed" if text else person.how
    if question_id and question_id.upper().startswith("I"):
        if not text:
            raise HoraError(f"Give the answer after {question_id}, or run `hora` to be asked.")
        answer_interview(store, question_id, text, person.name, how)
        say(f"{question_id} is answered.")
        return
    questions = [find_question(standing, question_id)] if question_id else open_to_answer(standing)
    if not questions:
        say("No question is open.")
    for question in questions:
        if said := text or person.answer(question):
            decide(store, Decision(question.id, said, person.name, how))
            say(f"{question.id} is answered. Run `hora` to go on, unless it is running.")
            if store.holder() and not question.is_settled_by(said):
                say("The run will draft the edit of the spec. In a terminal, it then waits for your approval.")
    if sys.stdin.isatty() and not relayed and not store.holder() and revisions_due(standing_of(Store(store.root))):
        _offer_revision(store)


def give_feedback(store: Store, typed: str, text: str, about: str, relayed: bool) -> None:
    standing = standing_of(store)
    name = typed and find_feature(list(standing.features), typed)
    decision, steps = compose(standing, name, text, about, person_name(store.repo), "relayed" if relayed else "typed")
    waits_in = request_path(standing)
    then = "Run `hora` to go on." if decide(store, decision) else "The run that holds the project takes it up."
    if steps:
        where = ", ".join(step.title for step in steps)
        say(("Finding " + decision.subject, "bold"), f": {name_of(name)} goes back to {where}.")
        say(f"It is not accepted, and nothing is released, until a reviewer finds this settled. {then}", wrap=True)
    elif waits_in:
        say(f"It goes into {waits_in}, for that version's interview. {then}", wrap=True)
    else:
        say(f"It goes to the interview, as a revision of {standing.version} for you to approve. {then}", wrap=True)


def _offer_revision(store: Store) -> None:
    from hora.agents.choice import CLIENTS
    from hora.cli.running import run
    from hora.flow.settings import load_settings

    question = "Have it written into the spec now? [Y/n] "
    if load_settings(store.root).agent in CLIENTS and prompt(question) in ("", "y", "Y"):
        run(store.root, ["spec"], unattended=False)


def relay(
    store: Store, digests: Sequence[str], action: Literal["approve", "wording", "comment"], text: str = ""
) -> None:
    if action == "comment" and not text.strip():
        raise HoraError("The comment is empty.")
    titles = relay_verdict(store, digests, Verdict(action, text.strip()), person_name(store.repo))
    say(f"{'Sent back' if action == 'comment' else 'Approved'}: {', '.join(titles)}.")


def approve(store: Store) -> None:
    from hora.flow.preflight import require_sound

    require_sound(Standing.read(store).spec)
    with store.locked():
        approved = approve_spec(Standing.read(Store(store.root)), terminal(store))
    say(f"Approved {count(approved, 'section')}." if approved else "Every section is approved already.")


def _last_day(until: str) -> str:
    try:
        day = date.fromisoformat(until)
    except ValueError:
        raise HoraError(f"--until needs a date such as {date.today()}, and {until!r} is not one.") from None
    if day < date.today():
        raise HoraError(f"--until {day} is in the past, so the waiver would never hold.")
    return day.isoformat()


def waive(store: Store, gap_id: str, reason: str, until: str | None, relayed: bool) -> None:
    if not one_line(reason):
        raise HoraError("The reason is empty. Say why this risk is acceptable.")
    last_day, what = "" if until is None else _last_day(until), waivable_text(standing_of(store), gap_id)
    by, how = person_name(store.repo), "relayed" if relayed else "typed"
    decide(store, Decision(gap_id, one_line(reason), by, how, waives=one_line(what, 600), until=last_day))
    say(f"{gap_id} is waived by {by}{f' until {last_day}' if last_day else ''}: {one_line(what, 300)}")
