"""What a change to the spec costs: the requirements that it loses, and the checkpoints that it reopens."""

from collections.abc import Iterator
from dataclasses import replace

from hora.base.text import called, digest
from hora.flow.interview.draft import Draft
from hora.flow.interview.marks import unmarked
from hora.flow.person import Shown
from hora.flow.standing import Standing, Step
from hora.records.aliases import add_alias
from hora.spec.diff import ItemChanges, changes
from hora.spec.model import Item, Section, Spec


def show(proposal_id: str, section: Section, text: str, before: Draft | None, after: Draft | None) -> Shown:
    """Without the drafts, the text alone."""
    shown = Shown(proposal_id, section, text.strip(), digest(section.key, unmarked(text).strip(), length=12))
    if before is None or after is None:
        return shown
    old, new = before.spec, after.spec
    was, now = Standing(before.store, old), Standing(after.store, new)
    reopens = tuple(_reopened(was, now))
    return replace(
        shown,
        before=next((each.text.strip() for each in old.sections if each.key == section.key), ""),
        losses=tuple(_losses(old, new)),
        reopens=reopens,
        may_be_wording=bool(reopens) and _shape(old) == _shape(new) and was.inherited <= now.inherited,
    )


def _lists(old: Spec, new: Spec) -> Iterator[tuple[str, ItemChanges]]:
    found = changes(old, new)
    for feature in found.features:
        yield f"use case of #{feature.id}", feature.use_cases
        yield f"criterion of #{feature.id}", feature.criteria
    yield "version criterion", found.version_criteria


def _losses(old: Spec, new: Spec) -> Iterator[str]:
    kept = {feature.id for feature in new.features}
    yield from (f"Withdraws #{feature.id}" for feature in old.features if feature.id not in kept)
    for what, items in _lists(old, new):
        yield from (f"Drops a {what}: {item.text}" for item in items.dropped)
        yield from (f"Changes a {what}, which was: {was.text}" for was, _ in items.changed)


def _cleared(standing: Standing, feature: str) -> set[Step]:
    if feature not in standing.features:
        return set()
    steps = {step for outdated in standing.outdated(feature) for step in standing.cleared_by(outdated)}
    return {step for step in steps if standing.task(feature).state(step.key) == "passed"}


def _reopened(old: Standing, new: Standing) -> Iterator[str]:
    for feature in new.features:
        name = called(feature)
        if feature in old.inherited - new.inherited:
            yield f"{name}: released already, so it gets a new task, from checkpoint 1"
        elif (cleared := _cleared(new, feature)) and (steps := cleared - _cleared(old, feature)):
            yield f"{name}: checkpoints {', '.join(map(str, sorted({step.number for step in steps})))}"


def _shape(spec: Spec) -> object:
    """All that no rewording changes."""
    features = {
        f.id: (
            (f.targets, f.depends, f.tables, f.built, len(f.use_cases), len(f.criteria), len(f.jobs)),
            [(operation.name, operation.kind) for operation in f.operations],
            [screen.calls for screen in f.screens],
        )
        for f in spec.features
    }
    return features, len(spec.version_criteria), [(r.name, r.origin, r.directory) for r in spec.repositories]


def _reworded(old: Spec, new: Spec) -> Iterator[tuple[Item, Item]]:
    for _, items in _lists(old, new):
        yield from (*items.changed, *zip(items.dropped, items.added, strict=False))


def keep_evidence(before: Draft, after: Draft, by: str) -> None:
    """For an edit that a person calls wording only: items keep their ids, and ticks move to the new text."""
    store, old = before.store, Standing(before.store, before.spec)
    for was, now in _reworded(before.spec, after.spec):
        add_alias(store, after.version, now.text, now.id, was.id, by)
    new = Standing(store, after.changed({}).spec)  # Read again, with the aliases.
    for feature in old.features.keys() & new.features.keys():
        task = new.task(feature)
        moved = [step for step in new.outdated(feature) if task.tick(step.key)["spec"] == old.digest(step)]
        for step in moved:
            task.tick(step.key).update(task.tick(step.key).checked, spec=new.digest(step))
        if moved:
            task.save()
