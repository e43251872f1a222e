"""Putting a person's decisions on record."""

from hora.base.errors import HoraError
from hora.flow.feedback import OnReopening, take_finding, take_wish
from hora.flow.interview.draft import in_doubt, standing_of
from hora.flow.standing import Standing
from hora.flow.waiving import take_waiver
from hora.records import inbox
from hora.records.dialogue import Asked, Dialogue
from hora.records.questions import Question
from hora.records.store import Busy, Store


def open_to_answer(standing: Standing) -> list[Question]:
    """Leaves out those that are answered, and wait only for their edit of the spec."""
    answered = Dialogue(standing.store, standing.version).answers
    return [question for question in standing.questions.open() if question.id not in answered]


def find_question(standing: Standing, question_id: str) -> Question:
    wanted = f"Q{question_id.upper().removeprefix('Q')}"
    if found := next((question for question in open_to_answer(standing) if question.id == wanted), None):
        return found
    waiting = ", ".join(question.id for question in open_to_answer(standing))
    raise HoraError(f"{question_id} is not an open question. " + (f"Open: {waiting}." if waiting else "None is open."))


def close_question(standing: Standing, question: Question, answer: str, by: str, how: str) -> None:
    """An answer also renews the feature's attempts: a person has looked, and wants it to go on."""
    if question.feature in standing.features:
        task = standing.task(question.feature)
        task.log(f"{question.id} was answered by {by}", "allowed")
        task.save()
    standing.questions.close(question, answer, by, how)
    standing.store.commit(f"Answer {question.id}")


def take_answer(standing: Standing, question: Question, answer: str, by: str, how: str) -> None:
    """A question that its answer does not settle stays open until that is in the spec."""
    if question.is_settled_by(answer):
        close_question(standing, question, answer, by, how)
        return
    dialogue = Dialogue(standing.store, standing.version)
    dialogue.answers[question.id] = Asked(question.id, question.title, answer=answer, by=by, how=how)
    dialogue.save()
    standing.store.commit(f"Answer {question.id}")


def revisions_due(standing: Standing) -> bool:
    """Whether an answer waits for its edit of the spec to be drafted."""
    dialogue = Dialogue(standing.store, standing.version)
    if in_doubt(standing.store, standing.version):
        return False
    return any(q.id in dialogue.answers and not dialogue.on(q.id) for q in standing.questions.open())


def apply_decisions(standing: Standing, reopened: OnReopening = lambda *_: None) -> bool:
    """Whether there were any. The caller holds the project."""
    applied = False
    for decision in inbox.collect(standing.store):
        if decision.feedback:
            if not take_finding(standing, decision, reopened) and (wish := take_wish(standing, decision)):
                take_answer(standing, wish, decision.text, decision.by, decision.how)
            applied = True
        if decision.waives:
            take_waiver(standing, decision)
            applied = True
        for question in standing.questions.open():
            if question.id == decision.subject:
                take_answer(standing, question, decision.text, decision.by, decision.how)
                applied = True
    return applied


def decide(store: Store, decision: inbox.Decision) -> bool:
    """Records the decision now and says so, or leaves it for the run that holds the project."""
    inbox.post(store, decision)
    try:
        with store.locked():
            apply_decisions(standing_of(Store(store.root)))
    except Busy:
        return False
    return True
