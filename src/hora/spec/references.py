"""Joining features to what they name: repositories, other features and operations."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from hora.spec import graph
from hora.spec.features import Reading
from hora.spec.model import Feature, Item, Operation, Place, Problem, Repository
from hora.spec.tables import signature


class References:
    def __init__(self, readings: list[Reading], repositories: list[Repository], problems: list[Problem]) -> None:
        self.problems = problems
        self.repositories = [repository.name for repository in repositories]
        self.live = {r.feature.id: r for r in readings if r.parts[0].value("kicked") != "yes"}
        self.gone = {r.feature.id: r for r in readings if r.feature.id not in self.live}
        self.owners = {part.value("id"): r.feature.id for r in readings for part in r.parts}
        self.owners.update((r.feature.id, r.feature.id) for r in readings)

    def features(self) -> list[Feature]:
        """The features in force, dependencies first."""
        depends = {name: self._depends(reading) for name, reading in self.live.items()}
        position = {name: index for index, name in enumerate(self.live)}
        order, cycles = graph.ordered({name: sorted(on, key=position.__getitem__) for name, on in depends.items()})
        for cycle in cycles:
            cause = f"The dependencies form a cycle: {' → '.join(cycle)}. Remove one of them."
            self.problems.append(Problem(depends[cycle[0]][cycle[1]], cause))
        declared = self._declared()
        # With a cycle the order is arbitrary, and complaints about reach would be too.
        reach = None if cycles else graph.Reach({name: list(on) for name, on in depends.items()}, order)
        features = []
        for name in order:
            reading = self.live[name]
            self.problems += self._bad_calls(reading, declared, reach)
            targets = self._targets(reading)
            screens = tuple(
                replace(
                    screen,
                    calls=tuple(dict.fromkeys(_declared_name(call, declared) for call in screen.calls)),
                    targets=tuple(t for t in screen.targets if t in targets) if screen.targets else targets,
                )
                for screen in reading.feature.screens
            )
            features.append(replace(reading.feature, targets=targets, depends=tuple(depends[name]), screens=screens))
        return features

    def withdrawn(self) -> list[Feature]:
        """Not linted: what they named may be gone with them."""
        return [
            replace(
                reading.feature,
                targets=tuple(name for name in _named(reading, "target") if name in self.repositories),
                depends=tuple(name for name in _named(reading, "depends") if name in self.owners),
            )
            for reading in self.gone.values()
        ]

    def spanned(self, criterion: Item) -> Item:
        remedy = "Restate that version's criteria without it."
        owners = (self._owner("spans", name, criterion.place, remedy) for name in criterion.spans)
        return replace(criterion, spans=tuple(dict.fromkeys(filter(None, owners))))

    def _owner(self, key: str, name: str, place: Place, remedy: str) -> str:
        owner = self.owners.get(name, "")
        if owner in self.live:
            return owner
        cause = f"which is withdrawn. {remedy}" if owner else "an unknown feature. Correct the id, or add the feature."
        self.problems.append(Problem(place, f"`{key}` names `{name}`, {cause}"))
        return ""

    def _depends(self, reading: Reading) -> dict[str, Place]:
        found: dict[str, Place] = {}
        own = reading.feature.id
        head = reading.parts[0].annotations.get("depends")
        for name, place in _named(reading, "depends").items():
            owner = self._owner("depends", name, place, "Remove the dependency, or revive the feature.")
            # One subsection may rest on another; only a feature that names itself is a cycle.
            if owner and (owner != own or (head and name == own and name in head.values)):
                found.setdefault(owner, place)
        return found

    def _targets(self, reading: Reading) -> tuple[str, ...]:
        known, named = self.repositories, _named(reading, "target")
        choices = ", ".join([*known, "app", "none"])
        if "target" not in reading.parts[0].annotations:
            if len(known) == 1:
                named.setdefault(known[0], reading.feature.place)
            elif known:
                cause = f"This feature has no target. Add `<!-- target: … -->` with some of: {choices}."
                self.problems.append(Problem(reading.feature.place, cause))
        for name, place in named.items():
            if known and name != "app" and name not in known:
                self.problems.append(Problem(place, f"Unknown target `{name}`. Write one of: {choices}."))
        return tuple(name for name in named if name in known)

    def _declared(self) -> dict[str, tuple[str, Operation]]:
        declared: dict[str, tuple[str, Operation]] = {}
        for name, reading in self.live.items():
            for operation in reading.feature.operations:
                _, first = declared.setdefault(signature(operation.name), (name, operation))
                if first is not operation:
                    cause = f"`{operation.name}` is declared twice, first at {first.place}. Keep one."
                    self.problems.append(Problem(operation.place, cause))
        return declared

    def _bad_calls(
        self, reading: Reading, declared: dict[str, tuple[str, Operation]], reach: graph.Reach | None
    ) -> Iterator[Problem]:
        own = reading.feature.id
        for name, place in reading.calls:
            owner, _ = declared.get(signature(name), ("", None))
            if not owner:
                yield Problem(place, f"This screen calls `{name}`, an unknown operation. Declare it, or correct it.")
            elif reach and not reach.includes(own, owner):
                cause = f"This screen calls `{name}` of `#{owner}`, which `#{own}` does not depend on."
                yield Problem(place, f"{cause} Add `{owner}` to `depends`.")


def _declared_name(call: str, declared: dict[str, tuple[str, Operation]]) -> str:
    found = declared.get(signature(call))
    return found[1].name if found else call


def _named(reading: Reading, key: str) -> dict[str, Place]:
    """What the feature and its subsections list under an annotation."""
    notes: Iterable[tuple[str, Place]] = (
        (name, note.place) for part in reading.parts if (note := part.annotations.get(key)) for name in note.values
    )
    found: dict[str, Place] = {}
    for name, place in notes:
        found.setdefault(name, place)
    return found
