"""A patch version that is built while a later one is under way. The two share branch names and the accepted tests."""

from hora.flow.hotfix.released import ReleasedStore
from hora.flow.run import Event, Run
from hora.flow.standing import SWEEP, is_released
from hora.records.landed import accepted_tests, save_accepted_tests
from hora.spec.resolve import versions

_LANES = ("feature", "retake")
Difference = dict[str, tuple[list[str], list[str]]]  # For each repository: the tests that were added, and retired.


def _record(version: str) -> str:
    return f"tests/parked-{version}.json"


def _rename_lanes(run: Run, old: str, new: str) -> None:
    for repo in run.repos.values():
        places = (f"refs/heads/{old}{kind}/" for kind in _LANES)
        for branch in repo.git("for-each-ref", "--format=%(refname:lstrip=2)", *places).split():
            repo.git("branch", "--move", branch, new + branch.removeprefix(old))


def _apply(run: Run, version: str, *, forward: bool) -> None:
    with run.store.parsing(_record(version)) as kept:
        difference = Difference(kept)
    for name, (added, retired) in difference.items():
        gained, lost = (added, retired) if forward else (retired, added)
        save_accepted_tests(run.store, name, {*accepted_tests(run.store, name), *gained} - set(lost))


def _park(run: Run, later: str, released: str) -> None:
    if not run.store.read(_record(later)):
        _rename_lanes(run, "", f"parked/{later}/")
        then, difference = ReleasedStore(run.store.root, released), Difference()
        for name in run.repos:
            now, before = set(accepted_tests(run.store, name)), set(accepted_tests(then, name))
            difference[name] = (sorted(now - before), sorted(before - now))
        run.store.write_json(_record(later), difference)
        run.tell(Event("note", f"{later} is parked until {run.spec.version} is released."))
    _apply(run, later, forward=False)


def take_turns(run: Run) -> None:
    """Sets a later version's work aside, or takes the open version's up again. Each step can be repeated."""
    store, version, known = run.store, run.spec.version, run.standing.versions
    if store.read(_record(version)):
        _rename_lanes(run, f"parked/{version}/", "")
        _apply(run, version, forward=True)
        store.write(_record(version), None)
    begun = (each for each in versions(store.root)[len(known) :] if store.path(f"tasks/{each}/{SWEEP}.md").exists())
    if (later := next(begun, "")) and len(known) > 1 and is_released(store, known[-2]):
        _park(run, later, known[-2])
