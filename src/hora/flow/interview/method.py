"""The interview, from what was handed over to a reviewed spec. A topic that is settled costs nothing to pass again."""

from hora.flow.interview.checks import lint
from hora.flow.interview.conversation import Conversation
from hora.flow.interview.draft import earlier_spec
from hora.flow.interview.material import material_files
from hora.flow.interview.stages import DATA, MATERIAL, REVIEW, SCREENS, STAGES, Stage, Topic
from hora.flow.run import Event
from hora.flow.standing import Standing
from hora.records.approvals import Approvals
from hora.records.dialogue import Asked, Round

REVIEWS = 2  # The second looks at the repairs. A reviewer can always find one thing more.
_OPENING = "opening"


async def interview(talk: Conversation) -> None:
    talk.dialogue.interview = "begun"
    touched = await _material(talk)
    for stage in STAGES[1:-1]:
        if stage.number not in touched:
            _tick(talk, stage, "the request does not touch it")
        elif stage == SCREENS and not talk.dialogue.on(stage.topic) and not _has_frontend(talk):
            _tick(talk, stage, "there is no frontend")
        else:
            await talk.settle(Topic(stage.topic, stage))
            _tick(talk, stage)
    await _review(talk)
    talk.catch_up()
    _tick(talk, REVIEW)
    talk.dialogue.interview = "finished"
    talk.dialogue.save()
    talk.store.commit(f"Finish the spec of {talk.version}", f"specs/{talk.version}")


async def _material(talk: Conversation) -> list[int]:
    """Returns the stages to visit."""
    earlier, handed_over = earlier_spec(talk.store, talk.version), material_files(talk.store, talk.version)
    if not handed_over and not talk.dialogue.rounds:
        question = f"What should {talk.version} change?" if earlier else "What do you want to build, and for whom?"
        context = f"Any language will do. Notes, spreadsheets and pictures can go in specs/{talk.version}/request/."
        talk.add(Round(_OPENING, questions=[Asked("I1", question, context)]))
    for opening in talk.dialogue.on(_OPENING):
        if handed_over and not opening.questions[0].answer:
            talk.dialogue.rounds.remove(opening)  # The person has answered with files.
        else:
            talk.hear(opening)
    read = await talk.round(Topic(MATERIAL.topic, MATERIAL))
    _tick(talk, MATERIAL)
    return read.stages if earlier and read.stages else [stage.number for stage in STAGES]


def _has_frontend(talk: Conversation) -> bool:
    return bool(Standing(talk.store, talk.draft.spec).frontends)


async def _review(talk: Conversation) -> None:
    for number in range(1, REVIEWS + 1):
        review = await talk.round(Topic(REVIEW.topic, REVIEW), number)
        for owner, faults in review.faults.items():
            stage, cause = STAGES[int(owner)], "\n".join(f"- {fault}" for fault in faults)
            await talk.settle(Topic(f"{stage.topic}-after-review-{number}", stage, cause))
        if not review.faults:
            break
    number = 1  # A person's edit may have broken what was linted.
    while True:
        topic = f"{DATA.topic}-after-lint-{number}"
        if not talk.dialogue.on(topic):
            talk.catch_up()
            if not lint(talk.draft):
                return
        await talk.settle(Topic(topic, DATA, "\n".join(f"- {problem}" for problem in lint(talk.draft))))
        number += 1


def _tick(talk: Conversation, stage: Stage, not_applicable: str = "") -> None:
    if Approvals(talk.store, talk.version).tick_stage(stage.heading, not_applicable):
        talk.session.tell(
            Event("skipped" if not_applicable else "passed", not_applicable or "settled", step=stage.heading)
        )
        talk.store.commit(f"Settle stage {stage.heading} of {talk.version}", f"specs/{talk.version}")
