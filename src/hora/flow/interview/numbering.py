"""Whether a version's number is as large a step as its change to the API."""

from collections.abc import Iterator

from hora.flow.interview.draft import earlier_spec
from hora.gates.api.documents import endpoints
from hora.gates.api.meaning import Facts, facts_of
from hora.records.landed import Contracts
from hora.records.store import Store
from hora.spec.model import Spec
from hora.spec.names import version_order
from hora.spec.resolve import versions
from hora.spec.tables import signature

MAJOR, MINOR = 0, 1  # Positions in the number.


def _api(store: Store, spec: Spec) -> dict[str, tuple[str, Facts]]:
    """Each operation of the spec, with its fields where a contract is drafted."""
    known = versions(store.root)
    contracts = Contracts(store, known[: known.index(spec.version) + 1])
    fragments = filter(None, (contracts.latest(feature.id) for feature in spec.features))
    facts = {signature(each.name): facts_of(each) for fragment in fragments for each in endpoints(fragment)}
    names = (operation.name for feature in spec.features for operation in feature.operations)
    return {signature(name): (name, facts.get(signature(name), {})) for name in names}


def _steps(old: dict[str, tuple[str, Facts]], new: dict[str, tuple[str, Facts]]) -> Iterator[tuple[int, str]]:
    yield from ((MAJOR, f"removes {name}") for key, (name, _) in old.items() if key not in new)
    yield from ((MINOR, f"adds {name}") for key, (name, _) in new.items() if key not in old)
    for key in old.keys() & new.keys():
        (name, was), (_, now) = old[key], new[key]
        for place in was.keys() | now.keys() if was and now else ():
            sent = not place.startswith("response")
            if place not in was:
                reached = place.rpartition(".")[0] in ("", "request", *was)  # Else it is inside something new.
                required = sent and reached and now[place].endswith("required")
                yield MAJOR if required else MINOR, f"adds {'the required ' * required}{place} to {name}"
            elif was[place] != now.get(place):
                eased = sent and was[place].replace(", required", ", optional") == now.get(place)
                yield MINOR if eased else MAJOR, f"{'changes' if place in now else 'removes'} {place} of {name}"


def api_changes(store: Store, earlier: Spec, spec: Spec) -> list[tuple[int, str]]:
    """Each with the position in the number that it must raise, the largest steps first."""
    return sorted(_steps(_api(store, earlier), _api(store, spec)))


def misnumbering(store: Store, spec: Spec) -> str:
    """What is wrong with the number, if anything. A larger step than the API needs is the person's choice."""
    earlier = earlier_spec(store, spec.version)
    if earlier is None or "-" in earlier.version or not (steps := api_changes(store, earlier, spec)):
        return ""
    (position, cause), old, new = steps[0], version_order(earlier.version)[0], version_order(spec.version)[0]
    if new[: position + 1] > old[: position + 1]:
        return ""
    wanted = ".".join(map(str, [*old[:position], old[position] + 1, 0, 0][:3]))
    kind = "major" if position == MAJOR else "minor"
    return f"{spec.version} {cause}, which is a {kind} change. It should be numbered {wanted}."
