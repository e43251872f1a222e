"""What one resolved spec changes in another, so that a person sees a loss before approving it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from hora.spec.model import Feature, Item, Spec
from hora.spec.normal import normalised

_SIMILAR = 0.6


@dataclass(frozen=True)
class ItemChanges:
    added: tuple[Item, ...] = ()
    changed: tuple[tuple[Item, Item], ...] = ()  # Old and new. Alike in wording, which says nothing of meaning.
    dropped: tuple[Item, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.dropped)


@dataclass(frozen=True)
class FeatureChange:
    id: str
    title: str
    kind: Literal["added", "changed", "withdrawn"]
    use_cases: ItemChanges
    criteria: ItemChanges
    aspects: tuple[str, ...] = ()  # Of a changed feature: the keys of `Feature.digests` that differ, bar `all`.


@dataclass(frozen=True)
class Changes:
    features: tuple[FeatureChange, ...]  # Unchanged ones are left out.
    version_criteria: ItemChanges

    def __bool__(self) -> bool:
        return bool(self.features or self.version_criteria)


def changes(old: Spec | None, new: Spec) -> Changes:
    before = {feature.id: feature for feature in old.features} if old else {}
    found = []
    for feature in new.features:
        previous = before.pop(feature.id, None)
        if previous is None:
            use_cases, criteria = ItemChanges(added=feature.use_cases), ItemChanges(added=feature.criteria)
            found.append(FeatureChange(feature.id, feature.title, "added", use_cases, criteria))
        elif previous.digests != feature.digests:
            found.append(_changed(previous, feature))
    for feature in before.values():
        use_cases, criteria = ItemChanges(dropped=feature.use_cases), ItemChanges(dropped=feature.criteria)
        found.append(FeatureChange(feature.id, feature.title, "withdrawn", use_cases, criteria))
    return Changes(tuple(found), _items(old.version_criteria if old else (), new.version_criteria))


def _changed(old: Feature, new: Feature) -> FeatureChange:
    aspects = tuple(key for key, value in new.digests.items() if key != "all" and old.digests.get(key) != value)
    use_cases, criteria = _items(old.use_cases, new.use_cases), _items(old.criteria, new.criteria)
    return FeatureChange(new.id, new.title, "changed", use_cases, criteria, aspects)


def _items(old: Sequence[Item], new: Sequence[Item]) -> ItemChanges:
    before, after = {item.id: item for item in old}, {item.id: item for item in new}
    gone = {key: _pairs(item) for key, item in before.items() if key not in after}
    fresh = {key: _pairs(item) for key, item in after.items() if key not in before}
    replaces = {key: key for key in after if key in before and set(before[key].spans) != set(after[key].spans)}
    scores = (
        (2 * len(was & now) / (len(was) + len(now)), old_id, new_id)
        for old_id, was in gone.items()
        for new_id, now in fresh.items()
    )
    for _, old_id, new_id in sorted((score for score in scores if score[0] >= _SIMILAR), reverse=True):
        if old_id in gone and new_id in fresh:
            replaces[new_id] = old_id
            del gone[old_id], fresh[new_id]
    return ItemChanges(
        added=tuple(after[key] for key in fresh),
        changed=tuple((before[replaces[key]], item) for key, item in after.items() if key in replaces),
        dropped=tuple(before[key] for key in gone),
    )


def _pairs(item: Item) -> set[str]:
    """Pairs of characters, since not every language has spaces to find words by."""
    text = f" {normalised(item.text).lower()} "
    return {text[index : index + 2] for index in range(len(text) - 1)}
