"""What waits for a person when no run is asking them, and their decisions as an editor relays them."""

from collections.abc import Sequence
from typing import Any

from hora.base.errors import HoraError
from hora.flow import approval
from hora.flow.interview import proposals
from hora.flow.interview.draft import Draft, in_doubt
from hora.flow.person import Shown, Verdict
from hora.flow.standing import is_released, open_version
from hora.records.dialogue import Asked, Dialogue
from hora.records.store import Store


def needs_interview(store: Store, version: str) -> bool:
    if is_released(store, version):
        return False
    return Dialogue(store, version).interview == "begun" or not Draft(store, version).text().strip()


def answer_asked(dialogue: Dialogue, asked: Asked, said: str, by: str, how: str) -> None:
    asked.answer, asked.by, asked.how = said.strip(), by, how
    dialogue.save()


def waiting_questions(dialogue: Dialogue) -> list[dict[str, Any]]:
    """In the shape of the build's questions."""
    return [
        {"id": q.id, "feature": "", "category": "interview", "title": q.text, "detail": q.context, "options": q.options}
        for q in dialogue.questions
        if not q.answer
    ]


def unheard(dialogue: Dialogue) -> str:
    """What the model has said in the rounds that wait for the person, and in those that led up to them and asked
    nothing. It may name unreadable files."""
    said: list[str] = []
    lead_up: list[str] = []
    for each in dialogue.rounds:
        done = [*(asked.answer for asked in each.questions), *(proposal.outcome for proposal in each.proposals)]
        lead_up = [each.said] if each.topic in dialogue.answers else [*lead_up, each.said]  # A revision stands alone.
        if done:
            said, lead_up = said if all(done) else [*said, *lead_up], []
    return "\n".join(filter(None, said))


def waiting_sections(dialogue: Dialogue) -> list[Shown]:
    store, version = dialogue.store, dialogue.version
    if is_released(store, version) or in_doubt(store, version):
        return []
    draft = Draft(store, version)
    sound = dialogue.interview == "begun" or not draft.spec.problems
    edits = approval.unapproved(draft) if sound else []
    shown = [proposals.show_proposal(dialogue, proposal) for proposal in proposals.undecided(dialogue)]
    showing = approval.Edits(store, version)
    return [*(showing.show(draft, section) for section in edits), *shown]


def answer_interview(store: Store, question_id: str, said: str, by: str, how: str) -> None:
    with store.locked():
        dialogue = Dialogue(store, open_version(store))
        waiting = {asked.id: asked for asked in dialogue.questions if not asked.answer}
        if question_id.upper() not in waiting:
            raise HoraError(f"{question_id} is not an open question. Open: {', '.join(waiting) or 'none'}.")
        answer_asked(dialogue, waiting[question_id.upper()], said, by, how)


def relay_verdict(store: Store, digests: Sequence[str], verdict: Verdict, by: str) -> list[str]:
    """Returns the sections' titles. Nothing is decided unless every digest is that of a text that waits now."""
    with store.locked():
        dialogue = Dialogue(store, version := open_version(store))
        if in_doubt(store, version):
            raise HoraError("Files changed while Hora was running. Answer that question first; see `hora status`.")
        proposals.write_approved(dialogue)
        waiting = {shown.digest: shown for shown in waiting_sections(dialogue)}
        chosen = [_allowed(waiting.get(each), each, verdict) for each in dict.fromkeys(digests)]
        for shown in chosen:
            if proposal := next((each for each in dialogue.proposals if each.id == shown.id), None):
                proposals.decide_proposal(dialogue, proposal, verdict, by, "relayed")
            else:
                approval.record_edit(Draft(store, version), shown.section, verdict, by, "relayed")
        if store.repo.exists and not approval.unapproved(Draft(store, version)):
            store.commit(f"Decide on sections of {version}", f"specs/{version}")
        return [shown.section.title or "the opening" for shown in chosen]


def _allowed(shown: Shown | None, digest: str, verdict: Verdict) -> Shown:
    if shown is None:
        raise HoraError(f"No text with the digest {digest} waits. It is decided, or has changed. Run `hora next`.")
    if verdict.action == "comment":
        if not shown.id:
            raise HoraError(f"{digest} is in the file already, and is no proposal. The person can edit it there.")
    elif not shown.approvable:
        raise HoraError("\n".join(shown.problems))
    elif verdict.action == "wording" and not shown.may_be_wording:
        raise HoraError(f"{digest} changes more than words, or reopens nothing. Approve it without --wording-only.")
    return shown
