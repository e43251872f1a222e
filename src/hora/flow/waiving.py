"""Waivers in the task files. `.hora/waivers.md` is the authority, and a task only shows what it says."""

import json
from datetime import date

from hora.base.errors import HoraError
from hora.base.files import read_text
from hora.flow.standing import Standing, tasks_of
from hora.records.hotfixes import hotfixes
from hora.records.inbox import Decision
from hora.records.task import Task
from hora.records.waivers import Waiver, add_waiver, in_force, waivers

LAST_GAPS = "gaps.json"  # In the cache, so that `hora waive` knows what only running the gates can show.


def _mark(task: Task) -> None:
    """Closes the findings that are waived, and reopens those whose waiver has expired or was taken back."""
    if not task.findings():
        return
    held, before = in_force(task.store), str(task.page)
    for finding in task.findings():
        if waiver := held.get(finding["id"]):
            finding.update(True, **{"waived by": waiver.terms})
        elif finding["waived by"]:
            finding.update(None if finding["shown only"] else False, **{"waived by": ""})
    if str(task.page) != before:
        task.save()


def mark_waived(standing: Standing) -> None:
    for feature in standing.features:
        _mark(standing.task(feature))


def show_waivers(task: Task) -> None:
    """Lists every waiver among the task's findings, from where its reviewers and its verdict take them."""
    known = {finding["id"] for finding in task.findings()}
    for waiver in (waiver for waiver in in_force(task.store).values() if waiver.id not in known):
        task.add_finding(waiver.what, False, waiver.id, **{"shown only": "yes"})
    _mark(task)


def take_waiver(standing: Standing, decision: Decision) -> None:
    today = date.today().isoformat()
    waiver = Waiver(decision.waives, decision.subject, decision.text, decision.by, decision.how, today, decision.until)
    add_waiver(standing.store, waiver)
    mark_waived(standing)
    standing.store.commit(f"Waive {waiver.id}")


def waivable_text(standing: Standing, gap_id: str) -> str:
    """What a person would accept by waiving this id."""
    store = standing.store
    known = {key: waiver.what for key, waiver in waivers(store).items()}
    known |= {f["id"]: f.text for task in (*tasks_of(standing), *hotfixes(store)) for f in task.open_findings()}
    known |= json.loads(read_text(store.cache / LAST_GAPS)) if (store.cache / LAST_GAPS).exists() else {}
    if gap_id not in known:
        raise HoraError(
            f"{gap_id} is no open finding, debt or gap. `hora status` lists findings and debts. For a gap that was "
            "found elsewhere, run `hora verify` here first."
        )
    return known[gap_id]
