"""`hora status`, with the deciding side added. It also works before there is a spec."""

from typing import Any

from hora.flow.approval import unapproved
from hora.flow.interview.draft import Draft
from hora.flow.interview.stages import STAGES
from hora.flow.interview.waiting import needs_interview, waiting_questions
from hora.flow.standing import Standing, open_version
from hora.flow.status import status
from hora.records.adoption import Adoption
from hora.records.approvals import Approvals
from hora.records.dialogue import Dialogue
from hora.records.store import Store


def full_status(store: Store) -> dict[str, Any]:
    draft = Draft(store, version := open_version(store))
    facts, dialogue = status(Standing(store, draft.spec)), Dialogue(store, version)
    asked, settled = facts["questions"], Approvals(store, version).stages()
    interview = {
        "stages": [{"title": stage.heading, "state": settled.get(stage.heading, "open")} for stage in STAGES],
        "proposals": sum(not proposal.outcome for proposal in dialogue.proposals),
    }
    return facts | {
        "adopting": Adoption.read(store).pending,
        "interview": interview if needs_interview(store, version) else None,
        "unapproved": [section.title for section in unapproved(draft)],
        "questions": [*(each for each in asked if each["id"] not in dialogue.answers), *waiting_questions(dialogue)],
        "revisions": [each["id"] for each in asked if each["id"] in dialogue.answers],
    }
