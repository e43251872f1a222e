"""What `hora hotfix` does around the method: starting one, a person's decisions, and catching the open version up."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import NoReturn

from hora.agents.mailbox import Mailbox
from hora.agents.replay import Recording
from hora.base.errors import CheckFailed, HoraError, NeedsPerson
from hora.base.text import one_line
from hora.flow import preflight
from hora.flow.accept import finish_landing
from hora.flow.approval import require_frozen
from hora.flow.conductor import Options, agent_for
from hora.flow.consent import ask_consent
from hora.flow.decisions import apply_decisions
from hora.flow.hosting import require_pushable
from hora.flow.hotfix.debts import freeze_tests
from hora.flow.hotfix.landing import clear_branches
from hora.flow.hotfix.limits import Refused
from hora.flow.hotfix.method import HotfixDesk, mend
from hora.flow.hotfix.released import HotfixLane, ReleasedStore, TrunkRun, last_released
from hora.flow.interview.draft import standing_of
from hora.flow.matching import match_for_building
from hora.flow.person import Person
from hora.flow.run import Event, Parked, Run, Session
from hora.flow.trunks import fetch_trunks, follow_trunks, is_protected, pull_trunks, trunk_of
from hora.records.hotfixes import FOLDER, Hotfix, hotfixes
from hora.records.questions import Question, Questions
from hora.records.store import Store
from hora.repos.git import Repo
from hora.spec.names import version_order
from hora.spec.resolve import load, versions

_LONGEST = 600


@dataclass(frozen=True)
class Landing:
    hotfix: str
    where: str
    features: list[str]
    caught_up: str  # The release branch.


def _under_way(store: Store) -> Hotfix:
    """One that has landed is under way until the open version has caught up with it."""
    for hotfix in hotfixes(store):
        if hotfix.outcome == "open" or (hotfix.outcome == "landed" and not hotfix.ending["followed"]):
            return hotfix
    raise HoraError('No hotfix is under way. Start one by saying what "fixed" means: hora hotfix "SENTENCE"')


def begin(root: Path, sentence: str, by: str, how: str) -> str:
    """Puts the person's sentence on record, and returns the hotfix's name. Saying it again changes nothing."""
    if not (sentence := one_line(sentence)) or len(sentence) > _LONGEST:
        raise HoraError(
            f'Say what "fixed" means in a sentence of 1 to {_LONGEST} characters. This has {len(sentence)}.'
        )
    with (store := Store(root)).locked():
        version = last_released(store)
        for other in hotfixes(store, "open"):
            if other.about.text == sentence:
                return other.feature
            raise HoraError(
                f"#{other.feature} is under way: {other.about.text}\n"
                "Finish it with `hora hotfix`, or give it up with `hora hotfix --drop`."
            )
        repos = [Repo(root / each.directory) for each in load(root, version).repositories]
        features = {feature.id for feature in (*load(root, version).features, *standing_of(store).spec.features)}

        def is_free(hotfix: Hotfix) -> bool:
            branched = any(repo.exists and repo.tip(hotfix.branch) for repo in repos)
            return not (branched or store.path(hotfix.name).exists() or hotfix.feature in features)

        hotfix = next(filter(is_free, (Hotfix(store, number) for number in count(1))))
        hotfix.begin(sentence, version, by, how)
        store.commit(f"Start #{hotfix.feature}")
    return hotfix.feature


def _asked(hotfix: Hotfix) -> list[Question]:
    return [question for question in Questions(hotfix.store, FOLDER).open() if question.feature == hotfix.feature]


def _answer(hotfix: Hotfix, question: Question, text: str, by: str, how: str) -> None:
    hotfix.log(f"{question.id} was answered by {by}", "allowed")
    hotfix.save()
    Questions(hotfix.store, FOLDER).close(question, text, by, how)
    hotfix.store.commit(f"Answer {question.id} of #{hotfix.feature}")


def answer(root: Path, text: str, by: str, how: str) -> None:
    with (store := Store(root)).locked():
        if not (asked := _asked(hotfix := _under_way(store))):
            raise HoraError(f"#{hotfix.feature} has no open question.")
        if not one_line(text):
            raise HoraError("The answer is empty.")
        _answer(hotfix, asked[0], text, by, how)


def drop(root: Path, by: str) -> str:
    with (store := Store(root)).locked():
        if (hotfix := _under_way(store)).outcome != "open":
            raise HoraError(f"#{hotfix.feature} has landed. Run `hora hotfix` to finish it.")
        hotfix.end("dropped", f"Dropped by {by}")
        Mailbox(store.cache / "mailbox").withdraw(f"{hotfix.feature}.")
        store.commit(f"Drop #{hotfix.feature}")
    return f"#{hotfix.feature} is dropped. Any work on it stays on the branch {hotfix.branch}."


def _refuse(lane: HotfixLane, reason: str) -> NoReturn:
    hotfix, store, released = lane.hotfix, lane.run.store, lane.run.spec.version
    hotfix.end("refused", f"Refused: {one_line(reason, 1000)}")
    store.commit(f"Refuse #{hotfix.feature}")
    lane.desk.withdraw(f"{hotfix.feature}.")
    clear_branches(lane)
    major, minor, patch = version_order(released)[0]
    offered = f"{major}.{minor}.{patch + 1}"
    later = [each for each in versions(store.root) if each not in (*lane.run.standing.versions, offered)]
    raise CheckFailed(
        f"#{hotfix.feature} is refused, and the trunks are as they were. {reason}\n"
        f"Make it a patch version instead: describe it in specs/{offered}/request/, and run `hora`. "
        + (f"It is built before {later[0]}, whose work is kept. " if later else "")
        + "If the contract changes, `hora spec diff` names the number that the version needs."
    )


def _require_trunks(run: TrunkRun) -> None:
    for repo in run.repos.values():
        if not repo.exists:
            raise HoraError(f"{repo.path} is missing. Clone it there.")
    for failure in fetch_trunks(run, required=is_protected(run)):
        run.tell(Event("note", failure))
    pull_trunks(run)
    if name := next((name for name, tip in run.tips().items() if not tip), ""):
        raise HoraError(f"{run.repos[name].path} has no branch {trunk_of(run, name)}, which is on record as its trunk.")


async def _work(session: Session, version: str, push: bool) -> HotfixLane:
    hotfix = _under_way(session.store)
    run = TrunkRun(session, hotfix)
    lane = HotfixDesk(run, version, hotfix).lane
    if hotfix.outcome == "open":
        require_pushable(run, push)
        preflight.require(preflight.probe_machine(run.origins.values()))
        _require_trunks(run)
        run.store.changed_outside()  # From here on, only this run should write.
        await match_for_building(run, lane.desk)
        try:
            await mend(lane, push=push)
        except Parked:
            run.store.commit(f"Ask about #{hotfix.feature}")
        except Refused as refusal:
            _refuse(lane, str(refusal))
    return lane


def _open_run(session: Session) -> Run:
    """The open version, as far as git and the records go. Its spec may be unfinished."""
    store = Store(session.store.root)
    return Run(replace(session, store=store), standing_of(store), {})


def _clear_the_way(run: Run) -> None:
    apply_decisions(run.standing)
    if finish_landing(run):  # Catching up would move the branches from under it.
        run.store.commit("Finish a landing that was cut short")
    ask_consent(run)
    for question in run.standing.questions.open():
        if not question.feature and question.category in ("outside change", "environment"):
            raise NeedsPerson(f"{question.id}. {question.title}\n{question.detail}\nAnswer with `hora answer`.")


def _follow(run: Run, lane: HotfixLane) -> Landing:
    hotfix = Hotfix(run.store, lane.hotfix.number)
    freeze_tests(run.store)
    lane.desk.withdraw(f"{hotfix.feature}.")
    clear_branches(lane)
    try:
        follow_trunks(run)
    except NeedsPerson as error:
        raise NeedsPerson(f"#{hotfix.feature} has landed, and can ship. But {error}") from None
    finally:
        hotfix.ending.update(None, followed="yes")
        hotfix.save()
        run.store.commit(f"Land #{hotfix.feature}")
    return Landing(
        hotfix.feature, hotfix.ending.text, hotfix.listed("features"), run.release * all(run.tips().values())
    )


def go_on(
    root: Path, options: Options, person: Person, tell: Callable[[Event], None], *, push: bool = False
) -> Landing:
    settings, store = options.settings(root), Store(root)
    recording = Recording(options.recording) if options.recording else None
    with store.locked():
        require_frozen(store)
        hotfix = _under_way(store)
        if hotfix.outcome == "open" and hotfix.about["version"] != last_released(store):
            raise HoraError(
                f"#{hotfix.feature} is for {hotfix.about['version']}, and {last_released(store)} has been released "
                "since. Give it up with `hora hotfix --drop`, and start another if the bug is still there."
            )
        agent = agent_for(settings, store, recording, tell)
        if not hotfix.tick("5").checked:
            preflight.require(preflight.probe_logins(settings))
        session = Session(store, settings, agent, tell, recording if agent.live else None)
        _clear_the_way(opened := _open_run(session))
        while True:
            released = ReleasedStore(root, hotfix.about["version"])
            for question in _asked(hotfix := _under_way(released)):
                if not (text := person.answer(question)):
                    said = [f"#{hotfix.feature} asks: {question.title}", question.detail]
                    said += [f"  - {option}" for option in question.options]
                    raise NeedsPerson("\n".join([*said, 'Answer with `hora hotfix --answer "…"`, or use `--drop`.']))
                _answer(hotfix, question, text, person.name, person.how)
            lane = asyncio.run(_work(replace(session, store=released), opened.spec.version, push))
            if lane.hotfix.outcome == "landed":
                return _follow(_open_run(session), lane)
