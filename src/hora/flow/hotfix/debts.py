"""What a hotfix skipped falls due in the open version: each feature that it touched passes checkpoint 18 again."""

import shutil

from hora.base.text import called
from hora.flow.going_back import lay_out, send_back
from hora.flow.hotfix.released import hold_gains
from hora.flow.measuring import screenshots
from hora.flow.run import Event, Run
from hora.flow.standing import SWEEP, Standing
from hora.records.hotfixes import Hotfix, hotfixes
from hora.records.page import Entry
from hora.records.store import Store
from hora.records.waivers import in_force


def _debtor(standing: Standing, debt: Entry) -> str:
    """The sweep stands in for a feature that was withdrawn."""
    return debt["feature"] if debt["feature"] in standing.features else SWEEP


def _call_in(run: Run, hotfix: Hotfix, debt: Entry) -> None:
    standing, feature = run.standing, _debtor(run.standing, debt)
    task = standing.task(feature)
    if any(finding["id"] == debt["id"] for finding in task.findings()):
        return
    lay_out(standing, feature)
    for name in set(hotfix.listed("changed")) & set(standing.frontends):
        shutil.rmtree(screenshots(run, feature) / name, ignore_errors=True)  # They are taken again.
    task.add_finding(debt.text, True, debt["id"], due="18", debt=hotfix.feature)
    if standing.accepted(feature) or task.tick("18").checked:
        reason = f"#{hotfix.feature} has changed it."
        send_back(run, standing.steps(feature)[-1:], reason, source="spec", quiet=True)
    task.save()


def freeze_tests(store: Store) -> None:
    """Once for each hotfix, since the open version may retire a test afterwards."""
    for hotfix in (each for each in hotfixes(store, "landed") if not each.ending["frozen"]):
        hold_gains(store, hotfix)
        hotfix.ending.update(None, frozen="yes")
        hotfix.save()


def call_in_debts(run: Run) -> None:
    """The release branches must have caught up with the trunks."""
    freeze_tests(run.store)
    for hotfix in hotfixes(run.store, "landed"):
        for debt in hotfix.debts():
            if debt["id"] not in in_force(run.store):
                _call_in(run, hotfix, debt)


def close_debts(run: Run) -> None:
    standing = run.standing
    for hotfix in hotfixes(run.store, "landed"):
        for debt in hotfix.debts():
            feature = _debtor(standing, debt)
            settled = any(each["id"] == debt["id"] and each["settled"] for each in standing.task(feature).findings())
            if settled and standing.accepted(feature):
                debt.update(True, settled=f"{called(feature)} passed 18 in {standing.version}")
                hotfix.save()
                run.tell(Event("note", f"The debt of #{hotfix.feature} is closed.", feature))
