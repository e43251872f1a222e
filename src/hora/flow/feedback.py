"""What a person dislikes in the product: a finding that sends its feature back, or a wish for the interview."""

import time
from collections.abc import Callable
from datetime import date

from hora.base.errors import HoraError
from hora.base.files import read_text
from hora.base.text import digest, one_line, plain
from hora.flow.going_back import lay_out, reopen, steps_at
from hora.flow.interview.draft import Draft
from hora.flow.interview.waiting import needs_interview
from hora.flow.standing import SWEEP, Standing, Step, is_released
from hora.records.claims import keep_originals
from hora.records.dialogue import Dialogue
from hora.records.inbox import Decision
from hora.records.questions import Question
from hora.spec.names import version_order

SPEC_CHANGE = "spec"
_ABOUT = {"screen": 15, "design": 11, "behaviour": 6, "data": 3, "security": 8}
_LIMIT = 2000  # A send-back's reason is cut in the middle beyond 3,000.

OnReopening = Callable[[list[Step], str], None]  # Gets the cleared steps of one feature, and the line on record.


def _target(standing: Standing, feature: str, about: str) -> list[Step]:
    """Nothing if the feature has no such part. Unless told, a fault is looked for where the person saw it."""
    numbers = {"": (15, 6, 16, 5), "behaviour": (6, 16, 5)}.get(about) or (_ABOUT[about],)
    own = standing.features[feature]
    for number in numbers if own.targets else ():
        steps = [s for s in steps_at(standing, feature, number) if s.number == number and s.repository in own.targets]
        if steps := [step for step in steps if step.checkpoint.applies(standing.subject(step))]:
            return steps
    return []


def _closed(standing: Standing) -> str:
    """Why nothing of this version can be sent back, if that is so."""
    if is_released(standing.store, standing.version):
        return f"{standing.version} is released"
    if needs_interview(standing.store, standing.version):
        return f"The spec of {standing.version} is not finished"
    return "The project is not built yet" * (not any(standing.store.path("tasks").glob("*/_plan.md")))


def request_path(standing: Standing) -> str:
    """Where a wish waits for an interview that has not begun, or nothing if the open version can be revised."""
    store, version = standing.store, standing.version
    if is_released(store, version):
        major, minor, _ = version_order(version)[0]
        version = f"{major}.{minor + 1}.0"
    elif Draft(store, version).text().strip() or Dialogue(store, version).rounds:
        return ""
    return f"specs/{version}/request/feedback.md"


def compose(standing: Standing, feature: str, text: str, about: str, by: str, how: str) -> tuple[Decision, list[Step]]:
    """The decision to post, and the checkpoints that it will send the feature back to."""
    if not (text := plain(text).strip()):
        raise HoraError("The feedback is empty. Say what you saw, and what you want instead.")
    if len(text) > _LIMIT:
        raise HoraError(f"The feedback has {len(text):,} characters, and {_LIMIT:,} is the limit. Give it in parts.")
    if about == SPEC_CHANGE:
        return Decision("", text, by, how, feedback=about, feature=feature), []
    if not feature:
        raise HoraError("Name the feature before the text, or add --spec to ask for something new.")
    if closed := _closed(standing):
        bug = ", or mend a bug with `hora hotfix`" * is_released(standing.store, standing.version)
        raise HoraError(f"{closed}, so nothing in it can go back. Add --spec to take this to the interview{bug}.")
    if not (steps := _target(standing, feature, about)):
        parts = ", ".join(name for name in _ABOUT if _target(standing, feature, name))
        advice = f"Use --about with one of: {parts}." if parts else "Add --spec to change what it should be."
        raise HoraError(f"#{feature} has no {about or 'code'} to send back. {advice}")
    # The same words are a new finding each time, so that no earlier waiver covers them.
    finding_id = "f_" + digest(feature, text, str(time.time_ns()), length=6)
    return Decision(finding_id, text, by, how, feedback=about or "finding", feature=feature), steps


def take_finding(standing: Standing, decision: Decision, reopened: OnReopening) -> bool:
    """False if it is a wish, or has to become one since the project has moved on after it was given."""
    feature, about = decision.feature, decision.feedback
    if about == SPEC_CHANGE or feature not in standing.features or _closed(standing):
        return False
    if not (targets := _target(standing, feature, about if about in _ABOUT else "")):
        return False
    text = f"{decision.by} tried the product, and says: {one_line(decision.text)}"
    task = standing.task(feature)
    keep_originals(standing.store, standing.versions, ())  # Sending back rewrites the ticks.
    lay_out(standing, feature)
    fields = {"severity": "high", "due": "18", "back": str(targets[0].number), "by": decision.by, "how": decision.how}
    task.add_finding(text, True, decision.subject, **fields, on=date.today().isoformat())
    reopen(standing, targets, f"{decision.subject}: {text}", reopened, source="person")
    task.log(f"{decision.by} gave feedback", "allowed")  # It is no sign that the work goes in circles.
    task.save()
    standing.store.commit(f"Send #{feature} back on feedback")
    return True


def take_wish(standing: Standing, decision: Decision) -> Question | None:
    """Returns the question that the wish answers, if the open version is to be revised."""
    store, feature = standing.store, decision.feature
    if name := request_path(standing):
        path = store.root / name
        earlier = read_text(path) if path.exists() else "# Feedback from trying the product\n"
        heading = f"## {f'About #{feature}' if feature else 'A wish'}, from {one_line(decision.by)}, {date.today()}"
        store.put(path, f"{earlier}\n{heading}\n\n{decision.text}\n")
        store.commit("Note a wish for the next interview", name)
        return None
    # A wish for no one feature holds up only the sweep, so the version is not accepted without it.
    known = feature in standing.features
    return standing.questions.ask(
        f"What should change in {f'#{feature}' if feature else 'the spec'}?",
        f"{decision.by} tried the product, and asks for a change.",
        feature=feature if known else SWEEP,
        category="requirement",
    )
