"""What `hora` does: works out where the project stands, and goes on from there."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from hora.agents.editor import EditorAgent
from hora.agents.mailbox import Mailbox
from hora.agents.order import Agent
from hora.agents.replay import Recording, ReplayAgent
from hora.base.errors import HoraError, NeedsPerson
from hora.flow import demo, preflight
from hora.flow.accept import finish_landing
from hora.flow.approval import approve_spec
from hora.flow.build import Builder
from hora.flow.checkpoints import STAGES
from hora.flow.decisions import apply_decisions, close_question
from hora.flow.desk import Desk
from hora.flow.matching import match_skills
from hora.flow.person import Person
from hora.flow.plan import plan
from hora.flow.run import Event, Run, Session
from hora.flow.settings import Settings, load_settings
from hora.flow.setup import setup
from hora.flow.standing import SWEEP, Standing
from hora.records.store import Store
from hora.stack import skills
from hora.stack.packs import installed_packs

Phase = Literal["setup", "plan", "build", "accept"]
PHASES: tuple[Phase, ...] = ("setup", "plan", "build", "accept")


@dataclass(frozen=True)
class Options:
    agent: str | None = None
    lanes: int | None = None
    budget: float | None = None
    recording: Path | None = None  # Played back by `replay`. With a live agent, played back and extended.


def _agent(store: Store, settings: Settings, recording: Recording | None) -> Agent:
    live: Agent
    if settings.agent == "replay":
        if recording is None or not recording.path.is_dir():
            raise HoraError("The replay agent needs a recording. Name its folder with `--record DIR`.")
        return ReplayAgent(recording)
    if settings.agent == "editor":
        live = EditorAgent(Mailbox(store.cache / "mailbox"))
    elif settings.agent == "claude":
        from hora.agents.claude import ClaudeAgent

        live = ClaudeAgent(models={str(role): model for role, model in settings.models.items()})
    else:
        raise HoraError(f"There is no agent called {settings.agent!r}. Use claude, editor or replay.")
    return ReplayAgent(recording, live) if recording else live


def _refresh_skills(run: Run) -> None:
    """Only the packs that the project was given are kept up to date."""
    root = run.store.root
    equipped = {skill.source.partition(" ")[0] for skill in skills.read_skills(root).values()}
    for name in skills.install_skills(root, [pack for pack in installed_packs() if pack.name in equipped]):
        run.tell(Event("note", f"{skills.FOLDER}/{name} has local edits, so its pack's new version was not copied in."))


async def _go_on(run: Run, phases: Collection[Phase]) -> None:
    standing, desk = run.standing, Desk(run.session, run.spec.version, run.lab)
    run.store.changed_outside()  # From here on, only this run should write.
    apply_decisions(standing)
    await setup(run)
    if finish_landing(run):
        run.store.commit("Finish a landing that was cut short")
    if set(phases) == {"setup"} or any(not question.feature for question in standing.questions.open()):
        return
    run.skills = await match_skills(desk, "building", {name: stage.work for name, stage in STAGES.items()})
    await plan(run, desk)
    features = [feature.id for feature in run.spec.features] if "build" in phases else []
    await Builder(run, desk, [*features, *([SWEEP] if "accept" in phases else [])]).build()
    desk.tidy()
    run.store.commit("Bring the records up to date")


def _ask(standing: Standing, person: Person) -> bool:
    """Whether the person answered any of the open questions."""
    answered = False
    for question in standing.questions.open():
        if answer := person.answer(question):
            close_question(standing, question, answer, person.name, person.how)
            answered = True
    return answered


def conduct(
    root: Path, options: Options, phases: Collection[Phase], person: Person, tell: Callable[[Event], None]
) -> Standing:
    """Returns when the phases are done. Raises `NeedsPerson` when all that is left waits for one."""
    given = {name: value for name in ("agent", "lanes", "budget") if (value := getattr(options, name)) is not None}
    settings, store = replace(load_settings(root), **given), Store(root)
    standing = Standing.read(store)
    preflight.require_sound(standing.spec)
    origins = preflight.origins_of(standing)
    preflight.require(preflight.probe_machine(origins.values()))
    if not store.repo.exists:
        raise HoraError(f"{root} is not a git repository. Run `hora init .` there; it keeps what you have.")
    played = options.recording or (demo.RECORDING if settings.agent == "replay" and demo.is_demo(root) else None)
    recording = Recording(played) if played else None
    with store.locked():
        agent = _agent(store, settings, recording)
        standing = Standing.read(store := Store(root))  # Again, now that no other run can be writing.
        if (
            settings.agent == "claude"
            and set(phases) != {"setup"}
            and not all(map(standing.accepted, standing.features))
        ):
            preflight.require([preflight.probe_login()])
        approve_spec(standing, person)
        while True:
            session = Session(store, settings, agent, tell, recording if agent.live else None)
            run = Run(session, standing, origins)
            if "setup" in phases:
                _refresh_skills(run)
            asyncio.run(_go_on(run, phases))
            if not _ask(standing, person):
                break
    if waiting := standing.questions.open():
        raise NeedsPerson(f"Waiting for an answer to {', '.join(q.id for q in waiting)}. Give it with `hora answer`.")
    if "accept" in phases and (missing := [f.id for f in standing.spec.features if not standing.accepted(f.id)]):
        raise HoraError(f"The sweep needs every feature accepted, and these are not: {', '.join(missing)}. Run `hora`.")
    return standing
