"""What a model's turn must satisfy before a person sees it."""

from hora.base.errors import HoraError
from hora.base.text import plain
from hora.flow import preflight
from hora.flow.interview.draft import Draft, earlier_spec, one_section
from hora.flow.interview.marks import CLOSE, OPEN, balanced, unmarked
from hora.flow.interview.problems import new_problems, quoted
from hora.flow.interview.reports import Turn
from hora.flow.interview.stages import DATA, Topic
from hora.flow.run import Rejected
from hora.flow.standing import Standing


def lint(draft: Draft) -> list[str]:
    """All that would stop a build."""
    if draft.spec.problems:
        return [quoted(draft, problem) for problem in draft.spec.problems]
    try:
        preflight.origins_of(Standing(draft.store, draft.spec), offered=True)
    except HoraError as error:
        return [str(error)]
    return []


def proposed(turn: Turn, draft: Draft) -> dict[str, str]:
    """The marked text of each section that the turn really changes, by key."""
    found: dict[str, str] = {}
    for text in (plain(text).strip() for text in turn.sections):
        if not balanced(text):
            raise Rejected(f"Each {OPEN} needs its {CLOSE}, with no other mark between them, in: {text[:60]}")
        section = one_section(unmarked(text))
        if section.key in found:
            raise Rejected(f"`{section.key}` is given twice.")
        if section.digest != draft.digest_of(section.key):
            found[section.key] = text
    for key in turn.remove:
        if not draft.section(key) or key in found:
            raise Rejected(f"`{key}` cannot be removed. The keys are: {', '.join(s.key for s in draft.spec.written)}.")
        found[key] = ""
    return found


def check_turn(turn: Turn, topic: Topic, draft: Draft, may_ask: bool) -> None:
    if turn.questions or turn.need:
        if turn.sections or turn.remove or not may_ask:
            raise Rejected("Ask or propose, not both." if may_ask else "No more questions now. Propose, and mark it.")
        return
    try:
        after = draft.changed({key: unmarked(text) for key, text in proposed(turn, draft).items()})
        problems = lint(after) if topic.stage.number >= DATA.number else new_problems(draft, after)
    except HoraError as error:
        raise Rejected(str(error)) from None
    missing = set(topic.stage.leaves) - {section.kind for section in after.spec.sections}
    if missing and not earlier_spec(draft.store, draft.version):
        problems += [f"This stage must leave the spec with a `{kind}` section." for kind in sorted(missing)]
    if problems:
        raise Rejected("\n".join(problems[:30]))
