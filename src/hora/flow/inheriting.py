"""A feature that this version leaves unchanged keeps its evidence, so going back costs only what is cleared."""

import shutil

from hora.flow.standing import Standing
from hora.records.screens import design_record, screenshots_of
from hora.records.task import Task


def _as_landed(task: Task) -> bool:
    """Whether its ticks are all of code that has landed. A released version may have begun to pay a hotfix's debt."""
    passed = [entry for entry in task.history(outcome="passed") if entry["step"] != "18"]
    return bool(task.tick("18").checked or (passed and passed[-1]["stage"] == "land"))


def _copy_files(standing: Standing, feature: str, version: str) -> None:
    store = standing.store
    for name in standing.frontends:
        if design := store.read(design_record(version, feature, name)):
            store.write(design_record(standing.version, feature, name), design)
    if (kept := screenshots_of(store, version, feature)).is_dir():
        shutil.copytree(kept, screenshots_of(store, standing.version, feature), dirs_exist_ok=True)


def take_over(standing: Standing, feature: str) -> None:
    """Fills the feature's new task from its last one, so that only acceptance is open, if that task has evidence."""
    earlier = ((version, Task(standing.store, version, feature)) for version in reversed(standing.versions[:-1]))
    version, before = next(((v, t) for v, t in earlier if t.history()), ("", None))
    if before is None:
        return
    task, own, landed = standing.task(feature), standing.features[feature], _as_landed(before)
    for item in (item for item in (*own.criteria, *own.use_cases) if item.id in before.criteria()):
        task.assign(item.id, item.text, (entry := before.criteria()[item.id])["repository"])
        task.criteria()[item.id].update(None, **entry.fields if landed else {})
    if not landed:
        return
    for note in (finding for finding in before.findings() if finding["reading"] or finding["assumed"]):
        task.add_finding(note.text, False, note["id"], **note.fields)
    for entry in before.history(outcome="passed"):
        if entry["step"] not in ("", "18"):
            task.log(entry.text, "passed", **{key: entry[key] for key in ("step", "stage", "role", "spec")})
    for step in (step for step in standing.steps(feature)[:-1] if before.state(step.key) != "claimed"):
        if (tick := before.tick(step.key)).checked:
            fields = {"spec": standing.digest(step), "basis": tick["basis"], "n/a": tick["n/a"], "inherited": version}
            task.tick(step.key).set(tick.text, fields | ({"code": "none"} if tick["code"] else {}), True)
    _copy_files(standing, feature, version)
