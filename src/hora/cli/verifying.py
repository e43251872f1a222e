"""`hora verify` and `hora release`."""

import json
import textwrap
from dataclasses import asdict

from hora.base.errors import CheckFailed
from hora.base.text import count
from hora.cli.overview import show_waivers
from hora.cli.terminal import say
from hora.flow.release import release as release_version
from hora.flow.settings import load_settings
from hora.flow.status import waiver_facts
from hora.flow.verify import verdict
from hora.records.store import Store


def _show(found: verdict.Verification) -> None:
    for line in found.evidence:
        say(("✓ ", "green"), line)
    for line in found.unchecked:
        say(("! ", "yellow"), line)
    show_waivers(waiver_facts(found.waivers))
    for gap in found.gaps:
        say(("\n✗ ", "red"), (f"{gap.id} " if gap.id else "", "bold"), textwrap.indent(gap.text, "  ").lstrip())
    if any(gap.id for gap in found.gaps):
        say("\nMend each gap. One with an id can instead be accepted: `hora waive ID --reason TEXT`.")
    if not found.gaps:
        tips = ", ".join(f"{name}@{tip[:12]}" for name, tip in found.tips.items())
        say((f"\nVersion {found.version} is verified", "bold green"), f" at {tips}.")


def verify(store: Store, *, audit: bool, as_json: bool) -> None:
    if not as_json:
        say(("Running every measured gate on fresh checkouts of the release branches…", "dim"))
    found = verdict.verify(store, audit=audit)
    facts = asdict(found) | {"verified": not found.gaps, "waivers": waiver_facts(found.waivers)}
    print(json.dumps(facts, indent=2, ensure_ascii=False)) if as_json else _show(found)
    if found.gaps:
        raise CheckFailed(f"Version {found.version} is not verified: {count(len(found.gaps), 'gap')}.")


def release(store: Store, push: bool) -> None:
    say(("Verifying the release branches first…", "dim"))
    released = release_version(store, push=push)
    _show(released)
    unpushed = "The tags are" if load_settings(store.root).protected_trunks else "The trunks and tags are"
    say(f"Each trunk holds it, and it is tagged {released.version}. {unpushed} yours to push.")
