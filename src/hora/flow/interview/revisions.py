"""An answer to one of the build's questions about requirements becomes an edit of the spec."""

from hora.flow.decisions import close_question
from hora.flow.interview.conversation import Conversation, LeftForLater
from hora.flow.interview.draft import standing_of
from hora.flow.interview.stages import REVISION, Topic
from hora.flow.standing import SWEEP


async def revise(talk: Conversation) -> bool:
    """Whether an edit is left unapproved. Its question then stays open, so only its own feature waits."""
    left = False
    for question in standing_of(talk.store).questions.open():
        if answer := talk.dialogue.answers.get(question.id):
            built = "the version" if question.feature == SWEEP else f"#{question.feature}"
            cause = f"Building {built} raised this:\n\n{question.title}\n{question.detail}"
            try:
                await talk.settle(Topic(question.id, REVISION, f"{cause}\n\nThe person answered: {answer.answer}"))
            except LeftForLater:
                left = True
            else:
                talk.store.commit(f"Write the answer to {question.id} into the spec", f"specs/{talk.version}")
                close_question(standing_of(talk.store), question, answer.answer, answer.by, answer.how)
    return left
