"""What `hora` does: works out where the project stands, and goes on from there."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from hora.agents.editor import EditorAgent
from hora.agents.mailbox import Mailbox
from hora.agents.order import Agent
from hora.agents.replay import Recording
from hora.base.errors import HoraError, NeedsPerson
from hora.flow import demo, equip, preflight
from hora.flow.accept import finish_landing
from hora.flow.adopt.drafting import Drafting
from hora.flow.approval import approve_spec, require_frozen
from hora.flow.board import Viewer, viewing
from hora.flow.build import Builder
from hora.flow.consent import ask_consent
from hora.flow.decisions import apply_decisions, open_to_answer, revisions_due, take_answer
from hora.flow.desk import Desk
from hora.flow.hotfix.debts import call_in_debts, close_debts
from hora.flow.interview.conversation import Conversation
from hora.flow.interview.draft import Draft, in_doubt, standing_of
from hora.flow.interview.method import interview
from hora.flow.interview.numbering import misnumbering
from hora.flow.interview.proposals import write_approved
from hora.flow.interview.recorded import RecordedPerson
from hora.flow.interview.revisions import revise
from hora.flow.interview.waiting import needs_interview
from hora.flow.matching import match_for_building
from hora.flow.parking import take_turns
from hora.flow.person import Person
from hora.flow.plan import plan
from hora.flow.run import Event, Run, Session
from hora.flow.settings import Settings, load_settings
from hora.flow.setup import add_layers, setup
from hora.flow.standing import SWEEP, Standing, open_version
from hora.flow.trunks import fetch_trunks, follow_trunks, is_protected
from hora.flow.waiving import mark_waived
from hora.records.adoption import Adoption
from hora.records.store import Store
from hora.spec.resolve import versions
from hora.stack.handbook import Origin

Phase = Literal["spec", "setup", "plan", "build", "accept"]
PHASES: tuple[Phase, ...] = ("spec", "setup", "plan", "build", "accept")


@dataclass(frozen=True)
class Options:
    agent: str | None = None
    lanes: int | None = None
    budget: float | None = None
    recording: Path | None = None  # Played back by `replay`. With a live agent, played back and extended.
    viewer: Viewer | None = None

    def settings(self, root: Path) -> Settings:
        given = {name: value for name in ("agent", "lanes", "budget") if (value := getattr(self, name)) is not None}
        return replace(load_settings(root), **given)


def agent_for(settings: Settings, store: Store, recording: Recording | None, tell: Callable[[Event], None]) -> Agent:
    mailbox = Mailbox(store.cache / "mailbox")
    return settings.choice.build(recording, lambda: EditorAgent(mailbox), lambda text: tell(Event("note", text)))


async def _go_on_in_view(run: Run, phases: Collection[Phase], viewer: Viewer | None) -> None:
    """Nothing in here prompts, so a live view and a prompt never meet."""
    with viewing(run, desk := Desk(run.session, run.spec.version, run.lab), viewer):
        await _go_on(run, desk, phases)


async def _go_on(run: Run, desk: Desk, phases: Collection[Phase]) -> None:
    standing = run.standing
    run.store.changed_outside()  # From here on, only this run should write.
    apply_decisions(standing)
    mark_waived(standing)
    await setup(run)
    if finish_landing(run):
        run.store.commit("Finish a landing that was cut short")
    if {"build", "accept"} & set(phases):
        ask_consent(run)
    for failure in fetch_trunks(run, required=False) if is_protected(run) else ():
        run.tell(Event("note", failure))
    follow_trunks(run)
    add_layers(run)
    take_turns(run)
    if set(phases) == {"setup"} or any(not question.feature for question in standing.questions.open()):
        return
    call_in_debts(run)
    matched = await match_for_building(run, desk)
    unplanned = await plan(run, desk, building="build" in phases and run.settings.lanes > 1)
    features = [feature.id for feature in run.spec.features] if "build" in phases else []
    if matched or await match_for_building(run, desk):  # Planning may have reopened the sweep.
        await Builder(run, desk, [*features, *([SWEEP] if "accept" in phases else [])], unplanned).build()
    close_debts(run)
    if not desk.closed:  # Else replies are kept for the steps that it cut short.
        desk.tidy()
    run.store.commit("Bring the records up to date")


def _ask(standing: Standing, person: Person) -> bool:
    """Whether the person answered any of the open questions."""
    answered = False
    for question in open_to_answer(standing):
        if answer := person.answer(question):
            take_answer(standing, question, answer, person.name, person.how)
            answered = True
    return answered


def _buildable(standing: Standing, phases: Collection[Phase]) -> dict[str, Origin]:
    preflight.require_sound(standing.spec)
    origins = preflight.origins_of(standing, offered=True)
    if set(phases) != {"spec"}:
        preflight.require(preflight.probe_machine(origins.values()))
    return origins


def _require_no_doubt(store: Store, person: Person) -> None:
    """After a change from outside, the interview's own records are not trusted until the person has looked."""
    standing = standing_of(store)
    apply_decisions(standing)
    _ask(standing, person)
    if doubts := [question.id for question in standing.questions.open() if not question.feature]:
        raise NeedsPerson(f"Waiting for an answer to {', '.join(doubts)}. Give it with `hora answer`.")


def _finish_adoption(session: Callable[[], Session], person: Person) -> None:
    """When it returns, the handbook of the adopted code is proved and approved."""
    standing = standing_of(store := session().store)
    while Adoption.read(store).pending:
        apply_decisions(standing)
        ask_consent(Run(session(), standing, {}))
        asyncio.run(Drafting(session(), standing.version).go_on())
        _require_no_doubt(store, person)


async def _specify(session: Session, version: str, person: Person, *, revising: bool) -> None:
    """The deciding side. When it returns, the spec is whole and approved."""
    store, talk = session.store, Conversation(Desk(session, version), person)
    if not (doubted := in_doubt(store, version)):
        write_approved(talk.dialogue)
    if needs_interview(store, version):
        await interview(talk)
    else:
        approve_spec(standing_of(store), person)
        talk.catch_up()
    rounds = len(talk.dialogue.rounds)
    left = revising and not doubted and await revise(talk)
    if left and session.agent.name == "editor" and len(talk.dialogue.rounds) > rounds:
        raise NeedsPerson("Waiting for you: an edit of the spec.")  # Told now, and not after the other features.


def conduct(
    root: Path, options: Options, phases: Collection[Phase], person: Person, tell: Callable[[Event], None]
) -> Standing:
    """Returns when the phases are done. Raises `NeedsPerson` when all that is left waits for one."""
    settings, store = options.settings(root), Store(root)
    version, revising = open_version(store), set(phases) != {"setup"}
    require_frozen(store)
    interviewing, adopting = needs_interview(store, version), Adoption.read(store).pending
    if not interviewing and not adopting:
        _buildable(Standing.read(store), phases)
    elif interviewing and "spec" not in phases:
        raise HoraError(f"specs/{version}/spec.md is not finished. Run `hora spec`, or write it yourself.")
    if not store.repo.exists:
        raise HoraError(f"{root} is not a git repository. Run `hora init .` there; it keeps what you have.")
    played = options.recording or (demo.RECORDING if settings.agent == "replay" and demo.is_demo(root) else None)
    # Orders have the same keys in every version, and one version's review must never stand in for another's.
    recording = Recording(played if version == versions(root)[0] else played / version) if played else None
    with store.locked():
        agent = agent_for(settings, store, recording, tell)
        standing = standing_of(store := Store(root))  # Again, now that no other run can be writing.

        def session() -> Session:
            return Session(store, settings, agent, tell, recording if agent.live else None)

        building = not set(phases) <= {"spec", "setup"} and not all(map(standing.accepted, standing.features))
        if adopting or interviewing or building or revisions_due(standing):
            preflight.require(preflight.probe_logins(settings))
        if adopting:
            _finish_adoption(session, person)
            standing = standing_of(store)
        if interviewing:
            _require_no_doubt(store, person)
        if interviewing and played == demo.RECORDING and not agent.live and demo.is_demo(root):
            asyncio.run(_specify(session(), version, RecordedPerson(played, tell), revising=False))
            demo.require_example(Draft(store, version).text())
        while True:
            apply_decisions(standing)
            asyncio.run(_specify(session(), version, person, revising=revising))
            standing = Standing.read(store)
            run = Run(session(), standing, _buildable(standing, phases))
            equipped = equip.equip_for(root, standing.spec) if set(phases) != {"spec"} else ()
            for note in (*equipped, *(equip.refresh(root) if "setup" in phases else ())):
                tell(Event("note", note))
            if set(phases) != {"spec"}:
                asyncio.run(_go_on_in_view(run, phases, options.viewer))
            if not (_ask(standing, person) or apply_decisions(standing) or (revising and revisions_due(standing))):
                break
    if fault := misnumbering(store, standing.whole_spec):
        tell(Event("note", fault))
    if waiting := open_to_answer(standing):
        raise NeedsPerson(f"Waiting for an answer to {', '.join(q.id for q in waiting)}. Give it with `hora answer`.")
    if waiting := standing.questions.open():
        raise NeedsPerson(f"Waiting for you: the spec edit for {', '.join(q.id for q in waiting)}. Run `hora`.")
    if "accept" in phases and (missing := [f.id for f in standing.spec.features if not standing.accepted(f.id)]):
        raise HoraError(f"The sweep needs every feature accepted, and these are not: {', '.join(missing)}. Run `hora`.")
    return standing
