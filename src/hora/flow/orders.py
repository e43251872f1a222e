"""Writing a checkpoint's work order: everything that a worker with no other context needs."""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeVar

from hora.agents.reports import Report
from hora.base.files import read_text, write_text
from hora.base.text import digest
from hora.flow.checkpoints import AMEND, MERGE, RULING, SIDES, Stage
from hora.flow.desk import Brief, Work
from hora.flow.lane import Lane
from hora.flow.measuring import screenshots, stage_job
from hora.flow.prompting import render
from hora.flow.run import Event
from hora.flow.standing import SWEEP, Step
from hora.gates.api.documents import join, named
from hora.gates.api.drafts import widened
from hora.gates.runner import Check
from hora.gates.verdict import Scope
from hora.records.claims import prose_contracts
from hora.records.page import Entry
from hora.records.screens import design_record
from hora.repos.bench import Bench
from hora.stack.handbook import FOLDER
from hora.stack.offers import unused_skills

R = TypeVar("R", bound=Report)
_UNBINDING = ("feature", "document", "plan", "version-criteria", "assets")
# These stages at most look something up in the contract or the design, so they get it as a file.
_BESIDE = {
    "contract": ("assign", "routes", "components", "environment", "merge"),
    "design": ("routes", "client", "amend", "merge"),
}


def design_name(lane: Lane, step: Step) -> str:
    return design_record(lane.run.spec.version, lane.feature.id, step.repository)


def due_findings(lane: Lane, step: Step) -> list[Entry]:
    """Checkpoint 18 cannot pass over any, wherever it fell due."""
    findings = (finding for finding in lane.task.open_findings() if not finding["scanner"])
    return [finding for finding in findings if step.number == 18 or finding["due"] == step.key]


def _concerns(lane: Lane, step: Step, finding: Entry) -> bool:
    """One side's workers are spared the other's debts, review findings and scanner results."""
    standing = lane.run.standing
    due = (each.checkpoint.side for each in standing.steps(step.feature) if each.key == finding["due"])
    scanned = finding["scanner"] and ("frontend" if finding["scanner"] in standing.frontends else "backend")
    return {finding["side"] or scanned or next(due, ""), step.checkpoint.side} != set(SIDES)


def debts_left(lane: Lane, step: Step) -> list[str]:
    """What this feature's workers have passed on to others already, and need not pass on again."""
    standing, own = lane.run.standing, lane.feature.id
    return [
        f"#{n}: {f.text.partition(': ')[2]}"
        for n in standing.features
        if n != own
        for f in standing.task(n).open_findings()
        if f["debt"] == own and _concerns(lane, step, f)
    ]


def _suppressions(lane: Lane, names: Sequence[str]) -> dict[str, str]:
    found = {}
    for name in (name for name in names if lane.run.origins[name].suppression):
        base = lane.base(name)
        for path, line in lane.run.repos[name].added_lines(base, lane.head(name), lane.changed(name, base)):
            if re.search(lane.run.origins[name].suppression, line):
                text = f"This silences a checker, and is justified: {name}/{path}: {line.strip()[:200]}"
                found["s_" + digest(text, length=6)] = text
    return found


def _plain_files(lane: Lane, step: Step) -> dict[str, str]:
    """Code with no HTTP API is audited file by file. A hotfix has one audit for all its repositories."""
    names = (name for name in lane.run.standing.plain if name in lane.commits_for(step))
    return {
        path if name == step.repository else f"{name}/{path}": "What changed in this file is safe with hostile input"
        for name in names
        if name == step.repository or name not in lane.run.twins(step.repository)
        for path in lane.changed(name, lane.base(name))
        if not lane.run.origins[name].holds(path, "tests")
    }


def _widened(lane: Lane) -> dict[str, str]:
    """Other features' operations, which gain the fields that this one adds to a shared type."""
    contracts, own = lane.run.contracts, lane.feature.id
    if not (contracts.landed(own) and (draft := contracts.draft(own))):
        return {}
    others = [feature for feature in lane.run.spec.features if feature.id != own]
    changed = [was for feature in others for was, _ in widened(draft, contracts.landed(feature.id) or {})]
    gaining = (operation for feature in others for operation in feature.operations if named(changed, operation.name))
    return {o.name: f"With the fields that #{own} adds to its types, safe to show to: {o.caller}" for o in gaining}


def review_items(lane: Lane, step: Step, stage: Stage) -> dict[str, str]:
    """What a reviewer must judge, one by one."""
    feature, everywhere = lane.feature, list(lane.run.repos)
    criteria, use_cases = ({item.id: item.text for item in items} for items in (feature.criteria, feature.use_cases))
    earlier = {finding["id"]: f"This is settled: {finding.text}" for finding in due_findings(lane, step)}
    audited = lane.run.spec.features if feature.id == SWEEP else [feature]
    operations = {o.name: f"Safe, and open only to: {o.caller}" for each in audited for o in each.operations}
    match stage.name:
        case "confirm":
            return criteria
        case "walk":
            return use_cases
        case "paths":
            here = lane.run.standing.subject(step).proves
            return {key: text for key, text in use_cases.items() if key in here} | earlier
        case "audit":
            served = {} if step.repository in lane.run.standing.plain else operations
            return served | (_widened(lane) if served else {}) | _plain_files(lane, step) | earlier
        case "accept":
            return criteria | use_cases | earlier | _suppressions(lane, everywhere)
        case "sweep":
            return criteria | operations | earlier | _suppressions(lane, everywhere)
    return {}


def _furnish(lane: Lane, stage: Stage, bench: Bench, commits: Mapping[str, str]) -> dict[str, Any]:
    """Puts what grows with the project into files beside the repositories, so that the order does not."""
    run, features = lane.run, [*lane.run.standing.ancestors(lane.feature.id), lane.feature]
    write_text(bench.path / "spec.md", run.spec.text)
    fragments = (run.contracts.latest(feature.id) for feature in features if feature.operations)
    write_text(bench.path / "contract.json", json.dumps(join(filter(None, fragments)), indent=1, ensure_ascii=False))
    prose = prose_contracts(run.store, run.standing.versions) if stage.name == "contract" else {}
    for name, text in prose.items():
        write_text(bench.path / "earlier-contracts" / name, text)
    shots: list[str] = []
    shared: list[str] = []
    if stage.name in ("audit", "accept", "sweep"):
        write_text(bench.path / "changes.diff", "".join(f"# Repository: {n}\n{lane.diff(n)}" for n in commits))
        shared = [
            f"{n}/{p}" for n in commits for p in lane.changed(n, lane.base(n)) if run.origins[n].holds(p, "shared")
        ]
        if stage.name == "accept" and (kept := screenshots(run, lane.feature.id)).exists():
            shutil.copytree(kept, bench.path / "screenshots", dirs_exist_ok=True)
            shots = sorted(str(path.relative_to(bench.path)) for path in (bench.path / "screenshots").rglob("*.png"))
    screens = [screen.name for feature in features[-21:] for screen in feature.screens]
    return {"screens": screens, "screenshots": shots, "shared_changes": shared, "prose_contracts": bool(prose)}


def _lend_gates(lane: Lane, step: Step, stage: Stage, bench: Bench, scope: Scope, checks: list[Check]) -> None:
    """A worker's check also looks ahead, at what would cost another order if the engine found it later."""
    if stage.role == "implementer" and "scan" not in stage.gates:
        checks = [*checks, ("scan", step.repository)]
    if stage.only_if == "criteria":  # A test that it changes has to be seen to fail again.
        scope = replace(scope, unproven=tuple(item.id for item in lane.feature.criteria))
    after = (gate for this, then in pairwise(step.checkpoint.stages) if this == stage for gate in then.gates)
    following = ("tests.live_tests",) if stage is AMEND else after
    lane.run.lab.lend_gates(bench, scope, checks, [(gate, step.repository) for gate in following])


async def commission(
    lane: Lane,
    step: Step,
    stage: Stage,
    name: str,
    report: type[R],
    *,
    commits: Mapping[str, str] | None = None,
    basis: str = "",
    **extra: Any,
) -> Work[R]:
    run, feature, standing = lane.run, lane.feature, lane.run.standing
    commits = lane.commits_for(step) if commits is None else commits
    whole = step.number == 18 and stage.role == "reviewer"
    repository = step.repository if step.repository in commits and not whole else ""
    writes = stage.role in ("implementer", "test-writer")
    job = await stage_job(lane, step, stage, commits) if writes and stage.gates and run.session.agent.live else None
    skills = run.skills.get(stage.name, [])
    if repository and stage in (AMEND, RULING, MERGE):  # Theirs were chosen for every repository at once.
        others = unused_skills(run.store.root, [r.origin for r in run.spec.repositories if r.name == repository])
        skills = [skill for skill in skills if skill[0] not in others]

    def write(bench: Bench) -> tuple[str, str]:
        if job:
            _lend_gates(lane, step, stage, bench, *job)
        origin = run.origins[repository] if repository else None
        guides = [
            path for each in (origin.read if origin else ()) if (path := bench.path / repository / each).is_file()
        ]
        concerned = [step.repository] if step.checkpoint.side in SIDES else feature.targets
        common = {
            "role": stage.role,
            "writes": writes,
            "mends": bool(repository) and lane.may_mend_tests(repository),
            "origin": origin,
            "plain": all(each in standing.plain for each in concerned),
            "stubless": standing.stubless,
            "twins": [each for each in run.twins(repository) if each != repository] if repository else [],
        }
        first = render(
            "standing",
            **common,
            skills=skills,
            guides=[(path.name, path.read_text(encoding="utf-8", errors="replace")) for path in guides],
            handbook=read_text(run.store.root / FOLDER / "README.md") if origin and origin.adopted else "",
            shared=[section.text.strip() for section in run.spec.sections if section.kind not in _UNBINDING],
        )
        fragment = (
            run.contracts.latest(feature.id) if feature.operations and stage.name not in ("confirm", "walk") else None
        )
        design = run.store.read(design_name(lane, step)) if step.checkpoint.side == "frontend" else ""
        if design and stage.name in _BESIDE["design"]:
            write_text(bench.path / "design.md", design)
        values = {
            "stage": stage,
            "earlier": standing.released.get(feature.id) if step.number > 2 else None,
            "claimed": step.number > 2 and step.key in lane.task.claims,
            "step": step,
            "feature": feature,
            "bench": bench.path,
            "repository": repository,
            "repositories": list(commits),
            "origins": run.origins,
            "check": bool(job),
            "unverified": [standing.listed[each] for each in standing.unverified(feature.id)],
            "subject": standing.subject(step),
            "depends": [standing.features[each] for each in feature.depends],
            "fragment": json.dumps(fragment, separators=(",", ":"), ensure_ascii=False) if fragment else "",
            "design": design,
            "beside": [part for part, stages in _BESIDE.items() if stage.name in stages],
            "answers": [
                q
                for q in standing.questions.all()
                if q.feature == feature.id and q.answer and q.category != "environment"
            ],
            "findings": [f for f in lane.task.open_findings() if stage.role != "reviewer" and _concerns(lane, step, f)],
            "left": debts_left(lane, step),
            "assumptions": lane.task.assumptions(),
            "readings": [f for f in lane.task.findings() if f["reading"] and f.checked is None and step.number != 1],
            "waivers": [finding for finding in lane.task.findings() if finding["waived by"]],
            "review": review_items(lane, step, stage),
            "unproven": lane.unproven(repository) if stage.only_if == "unproven" else (),
            "unassigned": standing.unassigned(feature.id),
            "unit": (),
            "failure": "",
            "sent_back": "",
        }
        return first, render("task", **common | values | _furnish(lane, stage, bench, commits) | extra)

    title = f"#{feature.id} {step.title}: {stage.name}"
    run.tell(Event("working", f"{stage.role}: {stage.name}", feature.id, step.title))
    sent_back = sum(step.key in entry["clears"].split(", ") for entry in lane.task.history())
    message = lane.message(f"{step.checkpoint.title} of #{feature.id}: {stage.name}")
    basis = f"{feature.digests['all']} {sent_back}{basis}"
    brief = Brief(f"{step.slug}-{name}", stage.role, title, report, write, basis, commits, repository, message)
    return await lane.desk.commission(lane.task, brief)
