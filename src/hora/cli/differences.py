"""`hora spec diff`."""

from hora.base.errors import CheckFailed, HoraError
from hora.cli.specs import load_spec
from hora.cli.terminal import say
from hora.flow.interview.draft import earlier_spec
from hora.flow.interview.numbering import misnumbering
from hora.records.store import Store
from hora.spec.diff import ItemChanges, changes

_ASPECTS = {"api": "its rules, data or API", "screens": "its screens"}


def _items(what: str, items: ItemChanges) -> None:
    for item in items.added:
        say((f"  added {what}: ", "green"), item.text)
    for was, now in items.changed:
        say((f"  changed {what}: ", "yellow"), now.text, (f"\n    was: {was.text}", "dim"))
    for item in items.dropped:
        say((f"  dropped {what}: ", "red"), item.text)


def show_differences(store: Store, version: str | None) -> None:
    spec = load_spec(store, version)
    if spec.problems:
        raise HoraError("\n".join(map(str, spec.problems)))
    earlier = earlier_spec(store, spec.version)
    found = changes(earlier, spec)
    title = f"{spec.version} against {earlier.version}" if earlier else f"{spec.version}, the first version"
    say((title, "bold"), "" if found else ": no feature or criterion differs")
    for feature in found.features:
        say("\n", (f"#{feature.id} {feature.title}", "bold"), f": {feature.kind}")
        _items("use case", feature.use_cases)
        _items("criterion", feature.criteria)
        for aspect in filter(None, map(_ASPECTS.get, feature.aspects)):
            say(("  changed: ", "yellow"), aspect)
    if found.version_criteria:
        say("\n", ("Version criteria", "bold"))
        _items("criterion", found.version_criteria)
    if fault := misnumbering(store, spec):
        raise CheckFailed(fault)
