"""The faults that adopted code came with. Each is excused as often as it occurred then, and no new one is."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import TypeVar

from hora.base.text import one_line
from hora.gates.site import Site
from hora.stack.processes import Checkout

T = TypeVar("T")


def sift(
    site: Site, checkout: Checkout, kind: str, faults: Iterable[T], key: Callable[[T], str]
) -> tuple[list[T], list[T]]:
    """The new faults, and the old ones. `key` names a fault in a way that outlasts edits near it."""
    left, taking = Counter(site.scope.baseline.get(checkout.name, ())), checkout.name in site.scope.taking_baseline
    new, old, lines = list[T](), list[T](), list[str]()
    for fault in faults:
        if left[line := one_line(f"{kind} {key(fault)}")] > 0 or taking:
            left[line] -= 1
            old.append(fault)
            lines.append(line)
        else:
            new.append(fault)
    site.facts.setdefault(("baseline", checkout.name), {})[kind] = lines
    return new, old


def beside(old: int, what: str) -> str:
    """For the end of a gate's evidence."""
    return f", beside {old} {what} in the baseline" if old else ""
