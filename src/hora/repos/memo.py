"""Remembering what git said about objects. An object never changes, so neither does the answer."""

import re
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from typing import Generic, TypeVar

V = TypeVar("V")
OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_PEELED = re.compile(r"[0-9a-f]{12,64}\^\{(commit|tree)\}")
_REVISIONS = {"grep": 1, "diff-tree": 2, "merge-base": 2}  # How many each takes, as its last words before `--`.


def is_timeless(args: Sequence[str]) -> bool:
    """Whether the command only reads, and names all that it reads by id."""
    if args[0] == "rev-parse":
        return bool(_PEELED.fullmatch(args[-1]))
    words = args[: args.index("--")] if "--" in args else args
    return args[0] in _REVISIONS and all(map(OBJECT_ID.fullmatch, words[-_REVISIONS[args[0]] :]))


class Memo(Generic[V]):
    """Forgets what was used longest ago, once the weights add up to more than the limit."""

    def __init__(self, limit: int) -> None:
        self._room = limit
        self._kept: OrderedDict[Hashable, tuple[V, int]] = OrderedDict()

    def get(self, key: Hashable) -> V | None:
        if key not in self._kept:
            return None
        self._kept.move_to_end(key)
        return self._kept[key][0]

    def keep(self, key: Hashable, value: V, weight: int) -> V:
        if key not in self._kept:
            self._kept[key] = (value, weight)
            self._room -= weight
        while self._room < 0:
            self._room += self._kept.popitem(last=False)[1][1]
        return value
