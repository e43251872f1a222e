"""The model's side of the interview: one work order for each round."""

import shutil
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from hora.agents.order import Role
from hora.agents.reports import Report
from hora.base.files import write_text
from hora.base.text import plain
from hora.flow.adopt.existing import show_code
from hora.flow.desk import Brief, Desk
from hora.flow.interview import checks
from hora.flow.interview.draft import Draft, earlier_spec
from hora.flow.interview.marks import unmarked
from hora.flow.interview.material import Piece, read_material
from hora.flow.interview.reports import Opening, Query, SpecReview, Turn
from hora.flow.interview.stages import MATERIAL, NON_FUNCTIONAL, REVIEW, REVISION, STAGES, Topic
from hora.flow.matching import match_skills
from hora.flow.prompting import render
from hora.flow.run import Event
from hora.flow.standing import PROJECT
from hora.records.dialogue import Asked, Dialogue, Proposal, Round
from hora.records.task import Task
from hora.repos.bench import Bench
from hora.stack.handbook import load_handbook
from hora.stack.offers import handbook_with_offers

R = TypeVar("R", bound=Report)
ROUNDS_OF_QUESTIONS = 2  # On one topic. After these the model must propose.
INLINE = 120_000  # Characters of material in an order. The rest is put on the bench.


class Interviewer:
    def __init__(self, desk: Desk, dialogue: Dialogue) -> None:
        self.desk, self.dialogue, self.store, self.version = desk, dialogue, desk.store, desk.version

    @cached_property
    def material(self) -> list[Piece]:
        return read_material(self.store, self.version)

    async def turn(self, topic: Topic) -> Round:
        if topic.stage == MATERIAL:
            opening = await self._consult(topic, Opening)
            unread = [
                f"{piece.name} could not be read. {piece.unreadable}" for piece in self.material if piece.unreadable
            ]
            said = "\n".join([opening.summary, *unread])
            return Round(topic.key, said, self._questions(opening, opening.questions), stages=opening.stages)
        if topic.stage == REVIEW:
            review = await self._consult(topic, SpecReview)
            faults: dict[str, list[str]] = {}
            for fault in sorted(review.faults, key=lambda fault: fault.stage):
                faults.setdefault(str(fault.stage), []).append(fault.fault)
            return Round(topic.key, review.summary, faults=faults)
        draft = Draft(self.store, self.version)
        turn = await self._consult(
            topic, Turn, lambda turn: checks.check_turn(turn, topic, draft, self._may_ask(topic))
        )
        texts = enumerate(checks.proposed(turn, draft).items(), len(self.dialogue.proposals) + 1)
        proposals = [Proposal(f"P{number}", key, text, draft.digest_of(key)) for number, (key, text) in texts]
        return Round(topic.key, turn.summary, self._questions(turn, turn.questions), proposals)

    def _may_ask(self, topic: Topic) -> bool:
        latest = self.dialogue.on(topic.key)[-ROUNDS_OF_QUESTIONS:]
        return sum(bool(each.questions) for each in latest) < ROUNDS_OF_QUESTIONS

    def _questions(self, report: Report, queries: list[Query]) -> list[Asked]:
        asked = [(query.question, query.context, query.options) for query in queries]
        asked += [(report.need.title, report.need.detail, report.need.options)] if report.need else []
        first = len(self.dialogue.questions) + 1
        return [Asked(f"I{number}", *each) for number, each in enumerate(asked, first)]

    async def _consult(self, topic: Topic, report: type[R], check: Callable[[R], None] = lambda _: None) -> R:
        self.store.changed_outside()  # A person may edit between orders. Nobody may during one.
        works = {stage.name: stage.work for stage in (*STAGES, REVISION)}
        skills = (await match_skills(self.desk, "specifying", works))[topic.stage.name]
        inline, attached = self._split_material(topic)
        standing = render("interview/standing", skills=skills, reviewing=topic.stage == REVIEW)
        task = self._task(topic, inline)
        name = f"spec-{self.version}-{topic.key}-{len(self.dialogue.on(topic.key)) + 1}"

        def brief(attempt: int, failure: str) -> Brief[R]:
            def write(bench: Bench) -> tuple[str, str]:
                files = [_attach(piece, bench) for piece in attached]
                closing = render("interview/closing", files=files, failure=failure)
                return standing, f"{self._existing(bench)}\n\n{task}\n\n{closing}".strip()

            role: Role = "reviewer" if topic.stage == REVIEW else "planner"
            return Brief(f"{name}-{attempt}", role, f"Spec: {topic.stage.title}", report, write, basis=task + failure)

        self.desk.session.tell(Event("working", "the model is at work", step=topic.stage.title))
        return await self.desk.consult(Task(self.store, self.version, PROJECT), brief, check)

    def _existing(self, bench: Bench) -> str:
        if not (code := show_code(self.store, self.version, bench)):
            return ""
        origins = {name: origin for name, origin in load_handbook(self.store.root).origins.items() if origin.adopted}
        return render("interview/existing", code=code, origins=origins)

    def _split_material(self, topic: Topic) -> tuple[list[Piece], list[Piece]]:
        """What goes into the order's text, and what goes beside it."""
        inline, attached, room = [], [], INLINE
        for piece in [] if topic.stage == REVISION else self.material:
            fits = len(piece.text) <= room
            room -= len(piece.text) if fits else 0
            inline += [piece] if piece.unreadable or (fits and piece.text) else []
            attached += [piece] if piece.visual or not fits else []
        return inline, attached

    def _task(self, topic: Topic, material: list[Piece]) -> str:
        spec, earlier = Draft(self.store, self.version).spec, earlier_spec(self.store, self.version)
        rounds = self.dialogue.on(topic.key) if topic.stage == REVISION else self.dialogue.rounds
        last = self.dialogue.on(topic.key)[-1:]
        text = render(
            "interview/task",
            topic=topic,
            version=self.version,
            earlier=earlier,
            spec=spec,
            own=[section.key for section in spec.written],
            material=material,
            handbook=handbook_with_offers(self.store.root) if topic.stage.number >= NON_FUNCTIONAL.number else "",
            answers=[asked for each in rounds for asked in each.questions],
            comments=[p for each in rounds for p in each.proposals if p.comment],
            returned=[(p, unmarked(p.text)) for each in last for p in each.proposals if p.comment],
            may_ask=self._may_ask(topic),
        )
        return plain(text)


def _attach(piece: Piece, bench: Bench) -> str:
    copy = bench.path / "material" / (piece.name if piece.visual else f"{piece.name}.txt")
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(piece.path, copy) if piece.visual else write_text(copy, piece.text)
    return str(copy)
