"""Showing a model's proposal and acting on the verdict. No other code puts a model's text into `specs/`."""

from contextlib import suppress
from dataclasses import replace

from hora.base.errors import HoraError
from hora.base.text import digest, plain
from hora.flow.interview.consequences import keep_evidence, show
from hora.flow.interview.draft import Draft, one_section, require_open
from hora.flow.interview.marks import unmarked
from hora.flow.interview.problems import new_problems
from hora.flow.person import Shown, Verdict
from hora.records.approvals import REMOVED, Approvals
from hora.records.dialogue import Dialogue, Proposal
from hora.spec.model import Section


def undecided(dialogue: Dialogue) -> list[Proposal]:
    """Leaves out any that the person has overtaken in the file, since writing it would undo their edit."""
    waiting = [proposal for proposal in dialogue.proposals if not proposal.outcome]
    draft = Draft(dialogue.store, dialogue.version)
    return [proposal for proposal in waiting if proposal.replaces == draft.digest_of(proposal.key)]


def show_proposal(dialogue: Dialogue, proposal: Proposal) -> Shown:
    before, text = Draft(dialogue.store, dialogue.version), unmarked(proposal.text)
    section = before.section(proposal.key) or Section(proposal.key, proposal.key, text, "", "other")
    try:
        after = before.changed({proposal.key: text})
    except HoraError as error:  # The person's own edit has made something else of it.
        shown = show(proposal.id, section, proposal.text, None, None)
        return replace(shown, problems=(str(error),), approvable=False)
    shown = show(proposal.id, after.section(proposal.key) or section, proposal.text, before, after)
    with suppress(HoraError):
        if proposal.edited:  # The model's text was linted together with the rest of its round.
            whole = before.changed({each.key: unmarked(each.text) for each in undecided(dialogue)})
            return replace(shown, problems=tuple(new_problems(before, whole)))
    return shown


def decide_proposal(dialogue: Dialogue, proposal: Proposal, verdict: Verdict, by: str, how: str) -> None:
    require_open(dialogue.store, dialogue.version)
    proposal.by, proposal.how = by, how
    match verdict.action:
        case "edit":
            proposal.text, proposal.edited = unmarked(plain(verdict.text)).strip(), True
            with suppress(HoraError):  # A new section may be renamed.
                key = one_section(proposal.text).key
                if not proposal.replaces and not Draft(dialogue.store, dialogue.version).section(key):
                    proposal.key = key
        case "comment":
            proposal.outcome, proposal.comment = "commented", verdict.text
        case "approve" | "wording":
            proposal.outcome = "approved" if verdict.action == "approve" else "reworded"
        case "overtaken":
            proposal.outcome = "overtaken"
    dialogue.save()
    write_approved(dialogue)


def write_approved(dialogue: Dialogue) -> None:
    """An approval is on record before its text is written, so a run that dies in between loses neither."""
    store, version = dialogue.store, dialogue.version
    for proposal in dialogue.proposals:
        if proposal.written or proposal.outcome not in ("approved", "reworded"):
            continue
        before, text = Draft(store, version), unmarked(proposal.text)
        if before.digest_of(proposal.key) == proposal.replaces:
            notice_hand_edit(dialogue)
            after = before.changed({proposal.key: text})
            if proposal.outcome == "reworded":
                keep_evidence(before, after, proposal.by)
            after.save()
            dialogue.spec_digest = _file_digest(dialogue)
        section = one_section(text) if text else Section(proposal.key, proposal.key, "", REMOVED, "other")
        Approvals(store, version).add(section.key, section.title, section.digest, proposal.by, proposal.how, text)
        proposal.written = True
        dialogue.save()


def _file_digest(dialogue: Dialogue) -> str:
    text = Draft(dialogue.store, dialogue.version).text()
    return text and digest(text)


def notice_hand_edit(dialogue: Dialogue) -> None:
    """So that a recording can hold the edit, and play it back at the same point."""
    if dialogue.interview and dialogue.spec_digest != (now := _file_digest(dialogue)):
        dialogue.spec_digest = now
        dialogue.edited_after = sorted({*dialogue.edited_after, len(dialogue.rounds)})
        dialogue.save()
