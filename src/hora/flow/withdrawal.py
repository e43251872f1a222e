"""Taking built features out again. It is one task for them all, and it lands before any other feature is built."""

from hora.flow.going_back import send_back
from hora.flow.run import Run
from hora.flow.standing import SWEEP, WITHDRAWAL, Standing
from hora.gates.api.documents import join


def pass_on_debts(standing: Standing) -> None:
    """What a withdrawn feature owed falls due at the sweep."""
    sweep = standing.task(SWEEP)
    for task in (standing.task(feature.id) for feature in standing.spec.withdrawn):
        for debt in (finding for finding in task.open_findings() if finding["debt"]):
            sweep.add_finding(debt.text, True, due="18", debt=debt["debt"], side=debt["side"])
            sweep.save()
            debt.update(True, settled="passed on to the sweep")
            task.save()


def open_withdrawal(run: Run) -> None:
    """Voids each newly withdrawn feature's evidence and contract, so that reviving it builds it again."""
    standing = run.standing
    tasks = [standing.task(feature.id) for feature in standing.to_remove]
    if not (new := [task for task in tasks if [entry["stage"] for entry in task.history()][-1:] != ["withdrawal"]]):
        return
    names = ", ".join(f"#{task.feature}" for task in new)
    send_back(run, standing.steps(WITHDRAWAL)[:-1], f"Withdrawn: {names}.", source="spec")
    for task in new:
        run.contracts.save_draft(task.feature, join([]))
        run.contracts.land(task.feature)
        for entry in (entry for part in task.page.parts for entry in part.entries if entry["spec"]):
            entry.set(entry.text.partition(" — ")[0], {}, False)
        task.log("Withdrawn", "sent back", step="spec", stage="withdrawal")
        task.save()
