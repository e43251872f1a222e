"""Rounds of asking and proposing. Each step is read from the record, so a new run takes up the same prompt."""

from hora.base.errors import NeedsPerson
from hora.base.text import count
from hora.flow.approval import approve_edits
from hora.flow.desk import Desk
from hora.flow.interview import proposals
from hora.flow.interview.draft import Draft
from hora.flow.interview.interviewer import Interviewer
from hora.flow.interview.recorded import RecordedPerson, record_person
from hora.flow.interview.stages import Topic
from hora.flow.interview.waiting import answer_asked
from hora.flow.person import Person, Verdict
from hora.flow.run import Event
from hora.records.dialogue import Dialogue, Proposal, Round


class LeftForLater(NeedsPerson):
    """The person has not dealt with all of a round."""


class Conversation:
    def __init__(self, desk: Desk, person: Person) -> None:
        self.store, self.version, self.session, self.person = desk.store, desk.version, desk.session, person
        self.dialogue = Dialogue(desk.store, desk.version)
        self._interviewer = Interviewer(desk, self.dialogue)

    @property
    def draft(self) -> Draft:
        return Draft(self.store, self.version)

    async def settle(self, topic: Topic) -> None:
        """Goes on until the model has no question left and the person no comment."""
        number = 1
        while (heard := await self.round(topic, number)).questions or any(p.comment for p in heard.proposals):
            number += 1

    async def round(self, topic: Topic, number: int = 1) -> Round:
        """The model's turn, unless it is on record, and then the person's."""
        if fresh := len(self.dialogue.on(topic.key)) < number:
            self.catch_up()
            self.add(await self._interviewer.turn(topic))
        current = self.dialogue.on(topic.key)[number - 1]
        if current.said and (fresh or _left(current)):
            self.session.tell(Event("note", current.said, step=topic.stage.title))
        self.hear(current)
        return current

    def add(self, new: Round) -> None:
        self.dialogue.rounds.append(new)
        self.dialogue.save()

    def hear(self, current: Round) -> None:
        for asked in current.questions:
            if not asked.answer and (said := self.person.reply(asked)):
                answer_asked(self.dialogue, asked, said, self.person.name, self.person.how)
        for proposal in current.proposals:
            self._put(proposal)
        if left := _left(current):
            raise LeftForLater(f"Waiting for you: {left}. All else is saved, and `hora` goes on from here.")

    def _put(self, proposal: Proposal) -> None:
        while not proposal.outcome:
            verdict = Verdict("overtaken")
            if proposal in proposals.undecided(self.dialogue):
                shown = proposals.show_proposal(self.dialogue, proposal)
                verdict = self.person.judge(shown)
                if verdict.action == "later" or (verdict.action in ("approve", "wording") and not shown.approvable):
                    return
                if proposal not in proposals.undecided(self.dialogue):  # The file changed during the prompt.
                    verdict = Verdict("overtaken")
            proposals.decide_proposal(self.dialogue, proposal, verdict, self.person.name, self.person.how)

    def catch_up(self) -> None:
        """Between rounds. What was changed in the file by hand is approved before a model builds on it."""
        if isinstance(self.person, RecordedPerson):
            self.person.edit_by_hand(self.dialogue)
        approve_edits(self.store, self.version, self.person)
        proposals.notice_hand_edit(self.dialogue)
        if self.session.recording and self.dialogue.interview:
            record_person(self.session.recording.path, self.dialogue)


def _left(current: Round) -> str:
    questions = sum(not asked.answer for asked in current.questions)
    sections = sum(not proposal.outcome for proposal in current.proposals)
    return " and ".join(count(n, noun) for n, noun in ((questions, "question"), (sections, "section")) if n)
