"""Matching skills to kinds of work: a model chooses once for each set of skills, and the choice is recorded."""

import asyncio
from collections.abc import Collection, Mapping
from typing import Any

from hora.agents.reports import Digest, SkillChoices
from hora.base.text import digest
from hora.flow.checkpoints import CHECKPOINTS, STAGES
from hora.flow.desk import Brief, Desk
from hora.flow.prompting import render
from hora.flow.run import Event, Rejected, Run
from hora.flow.standing import PROJECT
from hora.records.page import Entry, Page, comment
from hora.records.task import Task
from hora.stack.offers import unused_skills
from hora.stack.skills import Skill, read_skills

LONG_SKILL = 8000
_RECORD = "skills.md"


def project_brief(name: str, title: str, prompt: str, report: Any, **values: Any) -> Any:
    """For `Desk.consult`: a planner's order that needs no repository."""

    def brief(attempt: int, failure: str) -> Brief[Any]:
        text = render(prompt, **values) + (f"\n\n# Your last answer was refused\n\n{failure}" if failure else "")
        return Brief(f"{name}-{attempt}", "planner", title, report, lambda _: (render("aside"), text), basis=text)

    return brief


async def _choose(
    desk: Desk, task: Task, name: str, works: Mapping[str, str], skills: Mapping[str, Skill], stack: str
) -> dict[str, list[str]]:
    def check(report: SkillChoices) -> None:
        chosen = {choice.work: choice.skills for choice in report.choices}
        problems = [f"No choice is given for `{work}`." for work in works if work not in chosen]
        problems += [
            f"No skill is called `{each}`." for names in chosen.values() for each in names if each not in skills
        ]
        if problems:
            raise Rejected("\n".join(problems))

    if not skills:
        return {work: [] for work in works}
    desk.session.tell(Event("working", "matching skills to work"))
    brief = project_brief(
        f"skills-{name}", "Matching skills", "skills", SkillChoices, works=works, skills=skills.values(), stack=stack
    )
    report = await desk.consult(task, brief, check)
    return {choice.work: choice.skills for choice in report.choices if choice.work in works}


async def _text(desk: Desk, task: Task, skill: Skill) -> str:
    """The skill, or its digest if it is long. A digest dies with the text and version that it was made from."""
    if len(skill.body) <= LONG_SKILL:
        return skill.body
    name, head = (f"digests/{skill.name}.md", comment({"source": skill.source, "digest": digest(skill.body)}) + "\n")
    if not desk.store.read(name).startswith(head):

        def check(report: Digest) -> None:
            if not 0 < len(report.digest) <= LONG_SKILL:
                raise Rejected(f"The digest has {len(report.digest)} characters, and must have 1 to {LONG_SKILL}.")

        brief = project_brief(
            f"digest-{skill.name}", f"Digesting {skill.name}", "digest", Digest, skill=skill, limit=LONG_SKILL // 2
        )
        desk.store.write(name, f"{head}{(await desk.consult(task, brief, check)).digest.strip()}\n")
    note = f"This is a digest of {skill.name} ({skill.source}). The source is `{skill.path}`."
    return f"{desk.store.read(name).removeprefix(head)}\n{note}"


async def match_skills(
    desk: Desk, name: str, works: Mapping[str, str], stack: str = "", origins: Collection[str] = ()
) -> dict[str, list[tuple[str, str]]]:
    """For each kind of work, the names and texts of its skills. `name` is the phase that does the work.

    Once the `origins` in use are known, the skills of other stacks are not offered.
    """
    store, task = desk.store, Task(desk.store, desk.version, PROJECT)
    unused = unused_skills(store.root, origins) if origins else set()
    skills = {key: s for key, s in read_skills(store.root).items() if not key.startswith("hora") and key not in unused}
    page = Page(store.read(_RECORD) or "# Skills for each kind of work\n")
    part = page.part(name.title())
    basis = digest(*(f"{skill.name} {skill.description}" for skill in skills.values()), *works, *works.values())
    if part.fields.get("basis") != basis:
        chosen = await _choose(desk, task, name, works, skills, stack)
        entries = [Entry(f"{work}: {', '.join(chosen[work]) or 'none'}") for work in works]
        part.blocks = [part.blocks[0], comment({"basis": basis}) + "\n", "\n", *entries, "\n"]
        store.write(_RECORD, str(page))
        if bare := [work for work in works if not chosen[work]]:
            desk.session.tell(Event("note", f"No skill covers this work, which goes on without one: {', '.join(bare)}"))
    recorded = (entry.text.partition(": ") for entry in part.entries)
    chosen = {work: [each for each in names.split(", ") if each in skills] for work, _, names in recorded}
    used = sorted({each for names in chosen.values() for each in names})
    texts = dict(zip(used, await asyncio.gather(*(_text(desk, task, skills[each]) for each in used)), strict=True))
    return {work: [(each, texts[each]) for each in names] for work, names in chosen.items()}


async def match_for_building(run: Run, desk: Desk) -> bool:
    """Whether anything is left to build. Work on screens is left out where the project has no frontend."""
    if all(map(run.standing.accepted, run.standing.features)):
        return False
    origins = [repository.origin for repository in run.spec.repositories]
    speaks = "GraphQL" if any(origin.graphql for origin in run.origins.values()) else "no GraphQL"
    sides = {stage.name: each.side for each in reversed(CHECKPOINTS) for stage in each.stages}
    works = {n: stage.work for n, stage in STAGES.items() if run.standing.frontends or sides.get(n) != "frontend"}
    run.skills = await match_skills(desk, "building", works, f"the origins {', '.join(origins)}, and {speaks}", origins)
    return True
