"""Running a stage's gates on the lane's commits, and putting what they found on record."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic_core import to_json

from hora.base.errors import CheckFailed
from hora.base.files import read_text, write_text
from hora.base.text import digest
from hora.flow.checkpoints import REUSABLE, WHOLE_PRODUCT, Stage
from hora.flow.lane import Lane
from hora.flow.rights import tampered
from hora.flow.run import Rejected, Run, SendBack
from hora.flow.standing import Step
from hora.flow.waiving import show_waivers
from hora.gates.api.documents import join
from hora.gates.lab import keep_output
from hora.gates.runner import Check
from hora.gates.verdict import Fault, Scope, Verdict
from hora.records.screens import screenshots_of
from hora.repos.bench import Bench
from hora.stack.handbook import Origin, has_stub


def faults_of(verdicts: Sequence[Verdict]) -> str:
    return "\n\n".join(dict.fromkeys(verdict.fault for verdict in verdicts if verdict.fault))


def screenshots(run: Run, feature: str) -> Path:
    return screenshots_of(run.store, run.spec.version, feature)


def _data(run: Run, commit: str) -> Path:
    """The same code leaves other data on another kind of database."""
    name = run.standing.backend
    tree, database = run.repos[name].tree(commit), run.origins[name].database
    return run.store.cache / "data" / (f"{tree}-{digest(database.name)}" if database else tree)


async def release_data(run: Run, tips: Mapping[str, str]) -> Path | None:
    """A seeded database as the release branch leaves it. Landing keeps one, so this rarely has to make it."""
    if not (backend := run.standing.backend):
        return None
    if not (folder := _data(run, tips[backend])).exists():
        async with run.lab.bench({backend: tips[backend]}) as bench:
            scope = Scope({backend: run.origins[backend]}, join([]))
            if faults := faults_of(await run.lab.measure(bench, scope, [("migrations", backend)])):
                raise CheckFailed(f"{run.release} of {backend} is itself broken. Mend it there first.\n{faults}")
            keep_output(bench, "data", folder)
    return folder


def whole_checks(origins: Mapping[str, Origin]) -> list[Check]:
    gates = ((n, gate, name) for name, origin in origins.items() for n, gate in enumerate(WHOLE_PRODUCT[origin.kind]))
    return [(gate, name) for _, gate, name in sorted(gates)]


def import_checks(origins: Mapping[str, Origin]) -> list[Check]:
    return [("quality.imports", name) for name, origin in origins.items() if "imports" in origin.commands]


async def measure_whole(run: Run, bench: Bench, scope: Scope, commits: Mapping[str, str]) -> list[Verdict]:
    """Every measured gate of checkpoint 18, never cached."""
    verdicts = await run.lab.measure(bench, scope, [*whole_checks(run.origins), *import_checks(run.origins)])
    if (backend := run.standing.backend) and not (folder := _data(run, commits[backend])).exists():
        keep_output(bench, "data", folder)
    return verdicts


async def stage_job(lane: Lane, step: Step, stage: Stage, commits: Mapping[str, str]) -> tuple[Scope, list[Check]]:
    scope = lane.scope(step, commits)
    if "migrations" in stage.gates and lane.landed:
        scope = replace(scope, release_data=await release_data(lane.run, lane.landed.tips))
    return scope, [(gate, step.repository) for gate in stage.gates]


def note_scanned(lane: Lane, verdicts: Sequence[Verdict]) -> None:
    """Scanner results become findings, so that a person can waive one. The scanner itself closes them."""
    show_waivers(lane.task)
    for verdict in (verdict for verdict in verdicts if verdict.gate == "scan" and "scanned" in verdict.facts):
        found = {result["id"]: result for result in verdict.facts["scanned"]}
        for entry in lane.task.open_findings():
            if entry["scanner"] == verdict.repository and entry["id"] not in found:
                entry.update(True, settled="the scanner no longer finds it")
        for finding_id, result in found.items():
            lane.task.add_finding(
                result["text"], True, finding_id, severity=result["severity"], scanner=verdict.repository
            )


def _note_seen(lane: Lane, name: str, verdicts: Sequence[Verdict]) -> None:
    if seen := {item: verdict for verdict in verdicts for item in verdict.facts.get("seen", ())}:
        digests, entries = lane.test_digests(name), lane.task.criteria()
        unbroken = "the stub" if has_stub(lane.run.origins, name) else "the code before the implementation"
        for item, verdict in seen.items():
            if item in digests and ("breaks" in verdict.gate or not lane.run.settings.always_break):
                against = "a break" if "breaks" in verdict.gate else unbroken
                tests = "\n".join(verdict.facts["ran"][item])
                entries[item].update(None, **{"seen to fail": digests[item]}, against=against, tests=tests)


def _pass(lane: Lane, gate: str, name: str, tree: str, scope: Scope) -> Path:
    """Where a reusable gate's pass is kept. Adding a test changes no screen."""
    origin, files = scope.origins[name], lane.run.repos[name].files(tree)
    read = [file for file in files.items() if not origin.holds(file[0], "acceptance")] if gate == "screens" else tree
    inputs = repr((read, origin, lane.feature.id, lane.feature.screens))
    return lane.run.store.cache / "passes" / digest(gate, inputs, to_json(scope.contract))


async def measure(lane: Lane, step: Step, stage: Stage, breaks: Sequence[Mapping[str, str]] = ()) -> str:
    """Regenerates, commits that, and runs the gates on the commit. Returns the evidence or raises `Rejected`."""
    if not stage.gates:
        return ""
    run, name, commits = lane.run, step.repository, lane.commits_for(step)
    repo = run.repos[name]
    scope, checks = await stage_job(lane, step, stage, commits)
    async with run.lab.bench(commits) as bench:
        try:
            tree = await run.lab.regenerate(bench, name, scope)
        except Fault as fault:
            raise Rejected(str(fault)) from None
        if tree != repo.tree(commits[name]):
            if paths := tampered(lane, name, tree):
                raise Rejected(f"`regenerate` changed {', '.join(paths)}, which it must leave alone.")
            lane.advance(name, repo.commit(tree, [commits[name]], lane.message("Regenerate and format")))
        passes = {gate: _pass(lane, gate, name, tree, scope) for gate in stage.gates if gate in REUSABLE}
        known = {gate: read_text(path) for gate, path in passes.items() if path.exists()}
        if not (screenshots(run, lane.feature.id) / name).exists():
            known.pop("screens", None)  # Its pass is of no use without them.
        due = [check for check in checks if check[0] not in known]
        verdicts = await run.lab.measure(bench, replace(scope, breaks=tuple(breaks)), due)
        keep_output(bench, "screenshots", screenshots(run, lane.feature.id) / name)
    for verdict in (verdict for verdict in verdicts if not verdict.fault):
        known[verdict.gate] = verdict.evidence
        if verdict.gate in passes:
            write_text(passes[verdict.gate], verdict.evidence)
    _note_seen(lane, name, verdicts)
    note_scanned(lane, verdicts)
    if faults := faults_of(verdicts):
        if stage.role == "reviewer" and any(verdict.facts.get("breaches") for verdict in verdicts):
            raise SendBack(step.number, faults)  # The audit was right, and the code is at fault.
        raise Rejected(faults)
    return "; ".join(filter(None, (known[gate] for gate in stage.gates)))
