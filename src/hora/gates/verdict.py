"""What gates are asked to hold true, and what they answer."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hora.gates.api.endpoint import Document
from hora.spec.model import Feature, Item
from hora.stack.handbook import Origin

ITEM_ID = re.compile(r"(?:ac|uc|job)_[0-9a-f]{6}(?![0-9a-f])")


class Fault(Exception):
    """The commit does not pass. The message lets a worker mend it."""


def refuse(problems: Iterable[str], heading: str = "") -> None:
    if found := list(dict.fromkeys(problems)):
        more = [f"… and {len(found) - 20} more"] if len(found) > 20 else []
        raise Fault("\n".join(filter(None, [heading, *found[:20], *more])))


@dataclass(frozen=True)
class Promise:
    """What one feature owes."""

    feature: Feature
    proves: Mapping[str, str]  # The repository that proves each criterion, and the frontend of each use case.
    fragment: Document
    trespasses: tuple[Mapping[str, Any], ...] = ()  # From its audit, and tried again at every landing.

    def criteria(self, repository: str) -> list[Item]:
        return [item for item in self.feature.criteria if self.proves.get(item.id) == repository]

    def use_cases(self, repository: str, origin: Origin) -> list[Item]:
        """A backend walks them all, and a frontend those that happen on its screens."""
        whole = origin.kind == "backend" and repository in self.feature.targets
        return [item for item in self.feature.use_cases if whole or self.proves.get(item.id) == repository]


@dataclass(frozen=True)
class Scope:
    origins: Mapping[str, Origin]
    contract: Document  # The landed fragments and the feature's own.
    own: Promise | None = None
    landed: tuple[Promise, ...] = ()
    whole: bool = False  # Whether the live tests of the landed features run too.
    accepted_tests: Mapping[str, Iterable[str]] = field(default_factory=dict)
    unproven: tuple[str, ...] = ()  # Criteria whose tests have not been seen to fail.
    not_due: frozenset[str] = frozenset()  # Criteria whose tests need not pass yet.
    breaks: tuple[Mapping[str, str], ...] = ()
    release_data: Path | None = None  # A database as the release branch leaves it.
    waived: frozenset[str] = frozenset()
    baseline: Mapping[str, Iterable[str]] = field(default_factory=dict)  # The faults that adopted code came with.
    taking_baseline: frozenset[str] = frozenset()  # Repositories whose faults are noted now, and do not block.


@dataclass
class Verdict:
    gate: str
    repository: str
    evidence: str = ""
    fault: str = ""
    environment: bool = False  # The fault is the machine's, not the code's.
    facts: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0
