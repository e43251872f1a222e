"""Reading a stage's reports. Each judge returns evidence, or raises `Rejected`, `SendBack` or `Parked`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from hora.agents import reports
from hora.base.text import count, one_line
from hora.flow.checkpoints import Stage
from hora.flow.lane import Lane
from hora.flow.needs import post_question
from hora.flow.orders import design_name, due_findings, review_items
from hora.flow.run import Parked, Rejected, SendBack
from hora.flow.standing import SWEEP, Step
from hora.gates.api.documents import endpoints, named, serving
from hora.gates.api.drafts import draft_problems
from hora.gates.api.endpoint import signature
from hora.records.landed import save_trespasses
from hora.records.page import Entry

R = TypeVar("R", bound=reports.Report, covariant=True)


@dataclass(frozen=True)
class Hearing(Generic[R]):
    lane: Lane
    step: Step
    stage: Stage
    reports: Sequence[R]  # One for each unit.

    @property
    def report(self) -> R:
        return self.reports[0]


def _reject(problems: Iterable[str]) -> None:
    if found := list(problems):
        raise Rejected("\n".join(found[:30]))


def contract(hearing: Hearing[reports.Contract]) -> str:
    run, feature = hearing.lane.run, hearing.lane.feature
    others = {f.id: found for f in run.spec.features if f.id != feature.id and (found := run.contracts.latest(f.id))}
    served_at = run.origins[run.standing.backend].graphql
    fragment = hearing.report.contract | ({"path": served_at} if served_at else {})
    _reject(draft_problems(feature, fragment, others, bool(served_at), run.contracts.landed(feature.id)))
    run.contracts.save_draft(feature.id, fragment)
    return f"the contract covers the spec's {count(len(feature.operations), 'operation')}, and no others"


def assignments(hearing: Hearing[reports.Assignments]) -> str:
    lane = hearing.lane
    prefix = f"{lane.run.spec.project}-"  # The spec's layout names repositories with it.
    given = {each.id: each.repository.removeprefix(prefix) for each in hearing.report.criteria}
    open_items = lane.run.standing.unassigned(lane.feature.id)
    _reject(
        f"{item.id} needs one of: {', '.join(options)}"
        for item, options in open_items
        if given.get(item.id) not in options
    )
    for item, _ in open_items:
        lane.task.assign(item.id, item.text, given[item.id])
    return f"{count(len(open_items), 'item')} assigned"


def inventory(hearing: Hearing[reports.Inventory]) -> str:
    lane, name = hearing.lane, hearing.step.repository
    now, before = (lane.run.repos[name].files(commit) for commit in (lane.head(name), lane.base(name)))
    pieces = [piece for report in hearing.reports for piece in report.pieces]
    _reject([] if pieces else ["The report's `pieces` is empty. List what this checkpoint rests on, existing or new."])
    _reject(f"{piece.name}: {piece.path} is not in the commit." for piece in pieces if piece.path not in now)
    _reject(f"{piece.name} is new, so it needs a reason." for piece in pieces if piece.new and not piece.reason.strip())
    new = {piece.name for piece in pieces if piece.new or piece.path not in before}
    return f"{len(new)} new, {len({piece.name for piece in pieces} - new)} reused"


def design(hearing: Hearing[reports.Design]) -> str:
    lane, drafted = hearing.lane, {screen.name: screen for screen in hearing.report.screens}
    wanted = lane.run.standing.subject(hearing.step).screens
    _reject(f"The design has no screen called {name!r}." for name in wanted if name not in drafted)
    parts = [
        f"## {n}\n\n{drafted[n].design.strip()}\n\nComponents: {', '.join(drafted[n].components)}\n" for n in wanted
    ]
    lane.run.store.write(design_name(lane, hearing.step), "\n".join(parts))
    return f"{count(len(wanted), 'screen')} designed"


def _covered(hearing: Hearing[reports.Review]) -> tuple[dict[str, str], list[reports.Judgement]]:
    items = review_items(hearing.lane, hearing.step, hearing.stage)
    judged = {judgement.id for judgement in hearing.report.items}
    _reject(f"The review leaves out {key}: {text}" for key, text in items.items() if key not in judged)
    return items, [judgement for judgement in hearing.report.items if judgement.id in items]


def _ask_about_gaps(hearing: Hearing[reports.Review], question: str) -> int:
    """What a spec reviewer finds is a person's to settle."""
    items, judgements = _covered(hearing)
    gaps = [
        (f"{question} {one_line(items[j.id], 110)}", f"{items[j.id]}\n\n{j.reason}") for j in judgements if not j.holds
    ]
    gaps += [(finding.title, finding.detail) for finding in hearing.report.findings if finding.severity != "low"]
    # What the reviewer made of an unclear passage goes to the feature's workers, and stays on record for the person.
    task, key = hearing.lane.task, hearing.step.key
    task.forget_readings(key)
    for note in (finding for finding in hearing.report.findings if finding.severity == "low"):
        task.add_finding(f"{note.title.rstrip('.')}. {note.detail}", False, severity="low", reading=key)
    for title, detail in gaps:
        post_question(hearing.lane, "requirement", title, detail)
    if gaps:
        raise Parked(gaps[0][0])
    return len(items)


def observable(hearing: Hearing[reports.Review]) -> str:
    judged = _ask_about_gaps(hearing, "How can this be observed?")
    return f"the text lints and is the approved one; {count(judged, 'criterion', 'criteria')} observable"


def _check_steps(hearing: Hearing[reports.Review]) -> None:
    lane = hearing.lane
    features = [*lane.run.standing.ancestors(lane.feature.id), lane.feature]
    features += [lane.run.standing.listed[name] for name in lane.run.standing.unverified(lane.feature.id)]
    known = {name for f in features for name in (*(o.name for o in f.operations), *(s.name for s in f.screens))}
    known = {signature(name) for name in known} | {
        name for f in features for j in f.jobs for name in (j.id, j.text.partition(" (")[0])
    }
    walked = [j for j in _covered(hearing)[1] if j.holds and j.id.startswith("uc_")]
    free = any(name in lane.run.standing.plain for name in lane.feature.targets)  # Its interface is in prose.
    _reject(f"{judgement.id} has no steps." for judgement in walked if not judgement.steps)
    _reject(
        f"{j.id}: {step.via!r} is no operation, screen or job of this feature or those that it depends on."
        for j in walked
        for step in j.steps
        if signature(step.via.strip("` ")) not in known and not free
    )


def walk(hearing: Hearing[reports.Review]) -> str:
    _check_steps(hearing)
    return f"{count(_ask_about_gaps(hearing, 'How is this done?'), 'use case')} mapped to what the spec declares"


def paths(hearing: Hearing[reports.Review]) -> str:
    _check_steps(hearing)
    return findings(hearing)


def _default_target(lane: Lane, step: Step, item: str = "") -> int:
    if step.number < 18:
        return step.number
    proves = lane.run.standing.proves(lane.feature.id).get(item, "")
    frontends = set(lane.run.standing.frontends)
    return 16 if proves in frontends or frontends.issuperset(lane.feature.targets) else 6


def _raise_finding(hearing: Hearing[reports.Review], finding: reports.Finding) -> Entry:
    lane, step = hearing.lane, hearing.step
    blocks = any(origin.blocks(finding.severity) for origin in lane.run.origins.values())
    owner = (finding.feature or "").removeprefix("#")
    # Only accepted work can be taken up again; anything else is this feature's to mend.
    other = (
        owner if owner in lane.run.standing.features and lane.run.standing.accepted(owner) and owner != SWEEP else ""
    )
    back = finding.checkpoint if 3 <= (finding.checkpoint or 0) <= (17 if other else min(step.number, 17)) else None
    back = back or (6 if other else _default_target(lane, step))
    text = f"{finding.title.rstrip('.')}. {finding.detail}"
    return lane.task.add_finding(text, blocks, severity=finding.severity, due=step.key, back=str(back), feature=other)


def findings(hearing: Hearing[reports.Review]) -> str:
    lane, step = hearing.lane, hearing.step
    items, judgements = _covered(hearing)
    earlier = {finding["id"]: finding for finding in due_findings(lane, step)}
    failed = {judgement.id: judgement for judgement in judgements if not judgement.holds}
    for judgement in (judgement for judgement in judgements if judgement.id in earlier.keys() - failed.keys()):
        earlier[judgement.id].update(True, settled=one_line(judgement.reason, 300))
    raised = [_raise_finding(hearing, finding) for finding in hearing.report.findings]
    if not any(entry.checked is False for entry in raised):
        for key in failed.keys() - earlier.keys():
            text, back = f"{key} does not hold: {failed[key].reason}", str(_default_target(lane, step, key))
            lane.task.add_finding(text, True, severity="high", due=step.key, back=back)
    if still_open := due_findings(lane, step):
        targets = [(f["feature"], int(f["back"] or _default_target(lane, step))) for f in still_open]
        reason = "\n".join(
            f"{f['id']}: {f.text}" + (f" Still: {failed[f['id']].reason}" if f["id"] in failed else "")
            for f in still_open
        )
        raise SendBack(list(dict.fromkeys(targets)), reason, repository=step.repository)
    notes = sum(entry.checked is None for entry in raised)
    return f"a reviewer covered {count(len(items), 'item')} and has no finding" + (
        f" but {count(notes, 'note')}" if notes else ""
    )


def audit(hearing: Hearing[reports.Audit]) -> str:
    """Each operation that names a record needs a trespass, or the auditor's word that the spec opens it to all."""
    lane, report = hearing.lane, hearing.report
    own = endpoints(lane.run.contracts.latest(lane.feature.id) or {})
    attempts = (trespass.attempt for trespass in report.trespasses)
    calls = [call for trespass in report.trespasses for call in (*trespass.setup, trespass.attempt)]
    part = "operation" if lane.run.origins[hearing.step.repository].graphql else "path"
    _reject(
        f"Each call of a trespass needs its `{part}`, and only that."
        for c in calls
        if not getattr(c, part) or (c.operation and c.path)
    )
    covered = [
        named(own, call.operation) or serving(own, call.method, call.path.partition("?")[0]) for call in attempts
    ]
    covered += [named(own, name) for name in report.open_to_all]
    _reject(
        f"{endpoint.name} names a record, so it needs a trespass, or a place in `open_to_all`."
        for endpoint in own
        if endpoint.protected and endpoint.names_a_record and endpoint not in covered
    )
    evidence = findings(hearing)
    save_trespasses(lane.run.store, lane.feature.id, [trespass.model_dump() for trespass in report.trespasses])
    return evidence


Judge = tuple[type[reports.Report], Callable[[Hearing[Any]], str]]
JUDGES: dict[str, Judge] = {
    "": (reports.Report, lambda _: ""),
    "breaks": (reports.Breaks, lambda _: ""),  # The gate tries them.
    "contract": (reports.Contract, contract),
    "assignments": (reports.Assignments, assignments),
    "inventory": (reports.Inventory, inventory),
    "design": (reports.Design, design),
    "observable": (reports.Review, observable),
    "walk": (reports.Review, walk),
    "paths": (reports.Review, paths),
    "audit": (reports.Audit, audit),
    "findings": (reports.Review, findings),
}
