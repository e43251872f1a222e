"""Planning: task files, who proves each criterion, contracts, and what a changed spec reopens."""

import asyncio
from contextlib import suppress

from hora.flow.attempts import run_stage
from hora.flow.checkpoints import ASSIGN, CONTRACT, Checkpoint
from hora.flow.decisions import close_question
from hora.flow.desk import Desk
from hora.flow.going_back import lay_out, send_back
from hora.flow.lane import Lane
from hora.flow.run import Event, Parked, Run
from hora.flow.standing import SWEEP, Standing, Step
from hora.flow.withdrawal import open_withdrawal, pass_on_debts
from hora.gates.api.documents import endpoints
from hora.records.page import Page, as_text
from hora.records.task import unpack_commits

_PLANNING = Checkpoint(0, "Plan", "spec", (), ())


def write_plan(standing: Standing) -> None:
    """A view of the task files. Other sections, and prose inside ours, are kept."""
    spec, name = standing.spec, f"tasks/{standing.version}/_plan.md"

    def box(feature: str) -> str:
        return "[x]" if standing.accepted(feature) else "[ ]"

    listed = {
        "Features": [
            f"{n}. {box(f.id)} #{f.id}   {', '.join(f.targets) or 'none'}   depends: {', '.join(f.depends) or 'none'}\n"
            for n, f in enumerate(spec.features, 1)
        ],
        "Acceptance": [f"- {box(SWEEP)} Sweep the version, with its {len(spec.version_criteria)} own criteria\n"],
        **({"Not accepted": [f"- #{name}   inventoried\n" for name in standing.listed]} if standing.listed else {}),
        "Withdrawn": [f"- #{feature.id}\n" for feature in spec.withdrawn],
    }
    page = Page(standing.store.read(name) or f"# {standing.version}\n")
    for title, lines in listed.items():
        part = page.part(title)
        prose = [block for block in part.blocks[1:] if isinstance(block, str) and block.strip()]
        part.blocks = [part.blocks[0], "\n", *lines, *(["\n"] if lines else []), *prose, *(["\n"] if prose else [])]
    standing.store.write(name, str(page))


def _write_glossary(standing: Standing) -> None:
    known = standing.store.read("glossary.md") or "# Glossary\n\n"
    lines = (f"- **{as_text(term)}**: {as_text(meaning)}\n" for term, meaning in standing.spec.terms)
    standing.store.write("glossary.md", known + "".join(line for line in lines if line not in known))


def reconcile(run: Run, feature: str) -> None:
    """Reopens what a changed spec has overtaken, or a person has unticked."""
    standing = run.standing
    if outdated := standing.outdated(feature):
        send_back(run, outdated, "The spec has changed. Bring this checkpoint's work in line with it.", source="spec")
    if unticked := standing.unticked(feature):
        send_back(run, unticked, "A person unticked it.", source="spec", quiet=True)
    landed = unpack_commits(standing.task(feature).tick("18")["commits"])
    if feature == SWEEP and landed and any(not tip.startswith(landed.get(n, "?")) for n, tip in run.tips().items()):
        send_back(run, standing.steps(SWEEP)[-1:], f"{run.release} has moved.", source="spec", quiet=True)


def planning(feature: str) -> Step:
    return Step(feature, _PLANNING, "", "0")


async def plan_feature(lane: Lane) -> None:
    run, feature, step = lane.run, lane.feature, planning(lane.feature.id)
    async with lane.opening:
        for item, options in run.standing.unassigned(feature.id):
            if len(options) == 1:
                lane.task.assign(item.id, item.text, options[0])
        lane.task.save()
        stages = [ASSIGN] if run.standing.unassigned(feature.id) else []
        drafted = endpoints(run.contracts.latest(feature.id) or {}) and lane.task.history(
            stage=CONTRACT.name, outcome="passed"
        )
        stages += [CONTRACT] if feature.operations and not drafted else []
        for outcome in await asyncio.gather(
            *(run_stage(lane, step, stage) for stage in stages), return_exceptions=True
        ):
            if isinstance(outcome, BaseException):
                raise outcome
    if stages:
        run.tell(
            Event(
                "passed",
                "; ".join(entry.text for entry in lane.task.history(step="0", outcome="passed")),
                feature.id,
                "Plan",
            )
        )


def _begun(standing: Standing, feature: str) -> bool:
    return any(standing.task(feature).tick(step.key).fields for step in standing.steps(feature) if step.number > 2)


async def plan(run: Run, desk: Desk, *, building: bool = False) -> set[str]:
    """Returns the features that are left for the build to plan as it goes: those that it has not begun."""
    standing = run.standing
    features = [name for name in standing.features if name not in standing.inherited]
    for question in standing.questions.open():
        feature = standing.features.get(question.feature)
        if feature and question.part.fields.get("digest", feature.digests["all"]) != feature.digests["all"]:
            close_question(standing, question, "The spec was changed, and the change approved.", "the spec", "edited")
    first = not run.store.path(standing.task(SWEEP).name).exists()
    for name in features:
        claimed = [step.key for step, state in standing.states(name).items() if state == "claimed"] if first else []
        lay_out(standing, name)
        standing.task(name).note_claims(claimed)
        standing.task(name).save()
    _write_glossary(standing)
    pass_on_debts(standing)
    open_withdrawal(run)
    left = {name for name in features if building and not _begun(standing, name)}
    parked, jobs = standing.parked(), dict[str, asyncio.Task[None]]()

    async def after_dependencies(name: str) -> None:
        """A contract is drafted with those of its dependencies in view."""
        await asyncio.gather(
            *(jobs[each] for each in standing.features[name].depends if each in jobs and name != SWEEP)
        )
        with suppress(Parked):
            if name not in parked and name not in left:
                await plan_feature(Lane(run, desk, name))
        reconcile(run, name)

    jobs |= {name: asyncio.create_task(after_dependencies(name)) for name in features}
    for outcome in await asyncio.gather(*jobs.values(), return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
    write_plan(standing)
    run.store.commit(f"Plan {standing.version}")
    return left
