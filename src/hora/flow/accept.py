"""Checkpoint 18: the review, then the queue, which tests the exact commits that it lands."""

import time
from dataclasses import asdict, dataclass, field, replace

from hora.flow.attempts import evidence_of, run_stages
from hora.flow.cycles import judge_cycles
from hora.flow.lane import Landed, Lane
from hora.flow.measuring import faults_of, measure_whole, note_scanned, release_data, screenshots
from hora.flow.merging import catch_up, merge
from hora.flow.quality import quality_records
from hora.flow.run import Event, Run, SendBack
from hora.flow.standing import Step
from hora.gates.verdict import Fault, Verdict
from hora.records.landed import log_acceptance, next_acceptance, save_accepted_tests, save_baseline_faults
from hora.records.task import pack_commits
from hora.repos.branches import advance, drop_if_merged, require_clean

_INTENT = "landing.json"


@dataclass(frozen=True)
class Intent:
    """Written before any branch moves, so that the next run can finish a landing that was cut short."""

    feature: str
    branch: str
    old: dict[str, str]
    new: dict[str, str]
    title: str
    fields: dict[str, str]
    evidence: list[str]
    tests: dict[str, list[str]]
    run: int = 0  # Its number in the acceptance record.
    records: dict[str, str] = field(default_factory=dict)  # Others that hold for the new commits, by name.
    seconds: int = 0  # That testing the merge took.
    baseline: dict[str, list[str]] = field(default_factory=dict)  # The old faults that are still there.


def tests_that_ran(verdicts: list[Verdict]) -> dict[str, list[str]]:
    return {v.repository: [*v.facts.get("test", ()), *v.facts.get("live_test", ())] for v in verdicts}


def old_faults(verdicts: list[Verdict]) -> dict[str, list[str]]:
    found = {verdict.repository: verdict.facts["baseline"] for verdict in verdicts if "baseline" in verdict.facts}
    return {name: [line for lines in kinds.values() for line in lines] for name, kinds in found.items()}


def finish_landing(run: Run) -> bool:
    """Whether a landing was on record and is now complete. One whose branches moved elsewhere is dropped."""
    with run.store.parsing(_INTENT) as kept:
        if not kept:
            return False
        intent = Intent(**kept)
    tips = run.tips()
    behind = [name for name, new in intent.new.items() if not run.repos[name].contains(tips[name], new)]
    if any(tips[name] != intent.old[name] for name in behind):
        run.store.write(_INTENT, None)
        return False
    for name in behind:
        if run.repos[name].tip(run.release) != intent.new[name]:  # Its twin may have moved it.
            advance(run.repos[name], run.release, intent.old[name], intent.new[name])
    task = run.standing.task(intent.feature)
    if task.tick("18").fields != intent.fields:
        run.contracts.land(intent.feature)
        for name, tests in intent.tests.items():
            save_accepted_tests(run.store, name, tests)
        for name, record in intent.records.items():
            run.store.write(name, record)
        for name, lines in intent.baseline.items():
            save_baseline_faults(run.store, name, lines)
        log_acceptance(run.store, run.spec.version, intent.feature, "accepted", intent.evidence, intent.run)
        facts = {"stage": "land", "commits": intent.fields["commits"], "seconds": str(intent.seconds)}
        task.log(f"Landed on {run.release}", "passed", **facts)
        task.tick("18").set(intent.title, intent.fields, True)
        task.save()
    for repo in run.repos.values():
        drop_if_merged(repo, intent.branch, repo.tip(run.release))
    run.store.write(_INTENT, None)
    return True


def _refusal(lane: Lane, faults: dict[str, str]) -> SendBack:
    """A fault in the backend goes back to 6, and one in a frontend to 16."""
    run, lines = lane.run, [f"{name}: {fault}" for name, fault in faults.items()]
    log_acceptance(run.store, run.spec.version, lane.feature.id, "sent back", (line[:1000] for line in lines))
    name = run.standing.backend if run.standing.backend in faults else next(iter(faults))
    reason = "Acceptance failed on the commits merged with the release branches.\n" + "\n\n".join(lines)
    return SendBack(16 if name in run.standing.frontends else 6, reason, repository=name)


async def _test_merge(lane: Lane, step: Step) -> Intent | None:
    """Nothing if merging with what has landed since the lane caught up needs a worker, or the network."""
    run, landed, heads = lane.run, Landed.now(lane.run), lane.heads()
    merges = {name: merge(run, name, heads[name], tip) for name, tip in landed.tips.items()}
    if any(merged.conflicts or merged.relock for merged in merges.values()):
        return None
    scope = replace(lane.whole_scope(landed), release_data=await release_data(run, landed.tips))
    message, started = lane.message(f"Accept #{lane.feature.id}: {lane.feature.title}"), time.monotonic()

    def candidate(name: str, tree: str) -> str:
        repo, tip = run.repos[name], landed.tips[name]
        parents = [tip] if repo.contains(tip, heads[name]) else [tip, heads[name]]
        return tip if parents == [tip] and tree == repo.tree(tip) else repo.commit(tree, parents, message)

    new: dict[str, str] = {}
    for name, merged in merges.items():
        new |= dict.fromkeys(run.twins(name), candidate(name, merged.tree))
    async with run.lab.bench(new) as bench:
        for name in new:
            try:
                new |= dict.fromkeys(
                    twins := run.twins(name), candidate(name, await run.lab.regenerate(bench, name, scope))
                )
                if len(twins) > 1:
                    run.lab.reset(bench, new)
            except Fault as fault:
                raise _refusal(lane, {name: str(fault)}) from None
        verdicts = await measure_whole(run, bench, scope, new)
    verdicts += await judge_cycles(lane, scope, verdicts, landed.tips)
    note_scanned(lane, verdicts)
    if faults := {name: text for name in new if (text := faults_of([v for v in verdicts if v.repository == name]))}:
        raise _refusal(lane, faults)
    records = await quality_records(lane, scope, verdicts, new)
    judged, fields = evidence_of(lane, step)
    seconds = int(fields["seconds"]) + (took := round(time.monotonic() - started))
    fields |= {"basis": "measured and judged", "commits": pack_commits(new), "seconds": str(seconds)}
    by_repository = {name: [v for v in verdicts if v.repository == name and v.evidence] for name in new}
    evidence = [f"measured, {name}@{new[name][:12]}: {v.evidence}" for name in new for v in by_repository[name]]
    evidence += [
        f"judged: {judged}",
        *(f"waived by {f['waived by']}: {f.text}" for f in lane.task.findings() if f["waived by"]),
    ]
    tests = "; ".join(
        f"{n}: {', '.join(v.evidence for v in each if v.gate.startswith('tests'))}" for n, each in by_repository.items()
    )
    title = f"{step.title} — {tests}; {judged}"
    if listed := ", ".join(f"#{name}" for name in run.standing.unverified(lane.feature.id)):
        evidence.append(note := f"rests on {listed}, inventoried and never verified")
        title += f"; {note}"
    fields = {key: value for key, value in fields.items() if value}
    ran, number = tests_that_ran(verdicts), next_acceptance(run.store, run.spec.version, lane.feature.id)
    more = ran, number, records, took, old_faults(verdicts)
    return Intent(lane.feature.id, lane.branch, landed.tips, new, title, fields, evidence, *more)


def _require_evidence(lane: Lane) -> None:
    """What the review and the landing rest on may have been lost or overtaken since it was gathered."""
    run = lane.run
    for step in run.standing.steps(lane.feature.id):
        if step.checkpoint.reads == "criteria" and step.repository and (ids := lane.unproven(step.repository)):
            reason = f"The tests of {', '.join(ids)} changed, and must be seen to fail again."
            raise SendBack(step.number, reason, repository=step.repository, quiet=True)
        if (
            step.number == 15
            and not run.standing.exemption(step)
            and not (screenshots(run, step.feature) / step.repository).exists()
        ):
            raise SendBack(15, "The screenshots are no longer in the cache.", repository=step.repository, quiet=True)


async def accept(lane: Lane, step: Step) -> None:
    run, task = lane.run, lane.task
    while True:
        await catch_up(lane, step)
        _require_evidence(lane)
        reviews = [entry for entry in task.history(step="18", outcome="passed") if entry["diff"]]
        if not reviews or reviews[-1]["diff"] != lane.diff_digest() or task.open_findings():
            task.tick("18").update(False, done="")
        await run_stages(lane, step)
        async with run.queue:
            run.tell(Event("working", "testing the merged commits", step.feature, step.title))
            if intent := await _test_merge(lane, step):
                lane.desk.watch()
                if any(not finding["scanner"] for finding in task.open_findings()):
                    continue  # Another feature left it a debt meanwhile.
                if run.tips() != intent.old:
                    continue  # A person has committed meanwhile, perhaps in a repository that we would not move.
                for name in (name for name in intent.new if intent.new[name] != intent.old[name]):
                    require_clean(run.repos[name], run.release)
                run.store.write_json(_INTENT, asdict(intent))
                if finish_landing(run):
                    lane.landed = None
                    return
