"""Gathering every gap, and setting aside those that a person has waived."""

import asyncio
import json
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hora.base.errors import HoraError
from hora.base.files import write_text
from hora.flow import preflight
from hora.flow.hotfix.owed import owed_debts
from hora.flow.run import Product
from hora.flow.standing import Standing
from hora.flow.verify.frozen import frozen_gaps
from hora.flow.verify.gap import Gap
from hora.flow.verify.measured import measured_gaps
from hora.flow.verify.recorded import feedback_gaps, recorded_gaps
from hora.flow.waiving import LAST_GAPS
from hora.records.store import Store
from hora.records.waivers import Waiver, in_force, waivers


@dataclass(frozen=True)
class Verification:
    version: str
    tips: dict[str, str]
    evidence: list[str]
    unchecked: list[str]
    waivers: list[Waiver]
    gaps: list[Gap]


def _tips(product: Product) -> dict[str, str]:
    tips = {name: product.found_tip(name) for name in product.repos}
    for name, repo in product.repos.items():
        if not repo.exists:
            raise HoraError(f"{repo.path} is missing. Clone it there, or run `hora` if nothing is built yet.")
        if not tips[name]:
            raise HoraError(f"{repo.path} has no branch {product.release}. Fetch it, or run `hora`.")
    return tips


def verify(store: Store, *, audit: bool = False) -> Verification:
    standing = Standing.read(store)
    if problems := standing.spec.problems:
        return Verification(standing.version, {}, [], [], [], [Gap(f"The spec does not lint: {p}") for p in problems])
    origins = preflight.origins_of(standing)
    preflight.require(preflight.probe_machine(origins.values()))
    # A bench of its own, so that nothing which earlier code left in an installed folder is used.
    with tempfile.TemporaryDirectory(prefix="hora-verify-", ignore_cleanup_errors=True) as benches:
        product = Product(standing, origins, Path(benches), 1)
        tips = _tips(product)
        gaps = [*recorded_gaps(product), *frozen_gaps(product, tips)]
        measured, evidence = asyncio.run(measured_gaps(product, tips, audit=audit))
    # Feedback is looked for again, since it may have come while the gates ran.
    gaps, held = list(dict.fromkeys([*gaps, *measured, *feedback_gaps(store)])), in_force(store)
    with suppress(HoraError):  # The checkout may be read-only.
        write_text(store.cache / ".gitignore", "*\n")
        write_text(store.cache / LAST_GAPS, json.dumps({gap.id: gap.text for gap in gaps if gap.id}))
    unchecked = [] if audit else ["Dependencies were not audited. That needs the network: add --audit."]
    unchecked += owed_debts(store)
    unchecked += [f"#{name} is only inventoried, so nothing verifies it." for name in standing.listed]
    left = [gap for gap in gaps if gap.id not in held]
    return Verification(standing.version, tips, evidence, unchecked, list(waivers(store).values()), left)
