"""The gaps that the spec and the records show."""

from collections.abc import Iterator
from itertools import pairwise

from hora.base.text import called, one_line
from hora.flow.approval import unapproved
from hora.flow.interview.draft import Draft
from hora.flow.run import Product
from hora.flow.standing import Standing, tasks_of
from hora.flow.verify.gap import Gap
from hora.gates.api.drafts import draft_problems, mismatches
from hora.records import inbox
from hora.records.approvals import Approvals
from hora.records.claims import claims_finished
from hora.records.questions import Questions
from hora.records.store import Store


def _spec(standing: Standing) -> Iterator[Gap]:
    """A version that was finished before Hora came has no approvals, and no command asks for them."""
    finished = (old for old, new in pairwise(standing.versions) if claims_finished(standing.store, old, new))
    taken = {version for version in finished if not Approvals(standing.store, version).digests()}
    for version in (version for version in standing.versions if version not in taken):
        draft = Draft.of(standing) if version == standing.version else Draft(standing.store, version)
        for section in unapproved(draft):
            title = section.title or "the opening"
            yield Gap(
                f"The spec of {version} is not the approved text: {title}. Restore it, or run `hora spec approve`."
            )


def _ticks(standing: Standing) -> Iterator[Gap]:
    for feature in standing.features:
        task, name = standing.task(feature), called(feature, capital=True)
        if claimed := [step.title for step in standing.steps(feature) if task.state(step.key) == "claimed"]:
            yield Gap(f"{name} has ticks that are only claimed: {', '.join(claimed)}. Run `hora`.")
        elif not standing.accepted(feature):
            step = next(iter(standing.next_steps(feature)), standing.steps(feature)[-1])
            yield Gap(f"{name} is not accepted: {step.title} is open. Run `hora`.")
        elif feature not in standing.inherited and not task.history(stage="land", outcome="passed"):
            yield Gap(f"{name} is ticked as accepted, but never landed. Untick 18, and run `hora`.")


def _findings(standing: Standing) -> Iterator[Gap]:
    """A finding that is marked as waived is listed too: only `.hora/waivers.md` can excuse it."""
    tasks = [task for task in tasks_of(standing) if task.feature in standing.features]
    # A hotfix's debt that one version left open is called in again by the next.
    paid = {each["id"]: each["settled"] for task in tasks for each in task.findings() if each["debt"]}
    for task in tasks:
        for finding in task.findings():
            unsettled = finding.checked is False or (finding["waived by"] and not finding["shown only"])
            if unsettled and not finding["scanner"] and not paid.get(finding["id"]):  # The scanners are run again.
                kind = "debt" if finding["debt"] else "finding"
                yield Gap(f"{called(task.feature, capital=True)} has an open {kind}: {finding.text}", finding["id"])


def feedback_gaps(store: Store) -> list[Gap]:
    waiting = (decision for decision in inbox.pending(store) if decision.feedback)
    return [Gap(f"Feedback is not taken up yet: {one_line(each.text, 200)} Run `hora`.") for each in waiting]


def _contracts(product: Product, quick: bool) -> Iterator[Gap]:
    """The server is held to the contract, so the contract must still be the spec's."""
    landed = {f.id: found for f in product.spec.features if f.operations and (found := product.contracts.landed(f.id))}
    graphql = any(origin.graphql for origin in product.origins.values())
    for feature in (f for f in product.spec.features if f.operations and product.standing.accepted(f.id)):
        own, others = landed.get(feature.id, {}), {name: each for name, each in landed.items() if name != feature.id}
        for problem in mismatches(feature, own) if quick else draft_problems(feature, own, others, graphql, own):
            yield Gap(f"The recorded contract of #{feature.id} does not fit the spec: {problem}")


def recorded_gaps(product: Product, *, quick: bool = False) -> list[Gap]:
    """With `quick`, a contract is held to the spec's list of operations only."""
    standing = product.standing
    asked = Questions(standing.store, standing.version).open()
    questions = (Gap(f"{question.id} is open: {question.title} See `hora status`.") for question in asked)
    return [
        *_spec(standing),
        *_ticks(standing),
        *_findings(standing),
        *questions,
        *feedback_gaps(standing.store),
        *_contracts(product, quick),
    ]
