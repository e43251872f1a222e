"""Handing a work order to an agent: its bench, its budget, its record, and never paying for it twice."""

import json
import shutil
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from hora.agents.order import Order, Reply, Role, WorkerFailed
from hora.agents.reports import Report, schema_of
from hora.base.errors import CheckFailed, NeedsPerson, Paused
from hora.base.files import read_text, write_text
from hora.base.text import digest
from hora.flow.run import Rejected, Session
from hora.gates.lab import Lab
from hora.records.questions import Questions
from hora.records.task import Task
from hora.repos.bench import Bench, Claims
from hora.stack import skills
from hora.stack.handbook import explain

R = TypeVar("R", bound=Report)


@dataclass(frozen=True)
class Brief(Generic[R]):
    name: str  # Unique within its task, and the same in every run.
    role: Role
    title: str
    report: type[R]
    write: Callable[[Bench], tuple[str, str]]  # Furnishes the bench, and gives the standing text and the task.
    basis: str = ""  # What the order rests on. When this changes, an earlier reply is no longer wanted.
    commits: Mapping[str, str] = field(default_factory=dict)
    repository: str = ""
    message: str = ""  # For the commit of the work.


@dataclass(frozen=True)
class _Outcome:
    report: Any
    failure: str
    base: dict[str, str]
    work: dict[str, str]  # A commit on top of the base, for each repository that was changed.


@dataclass(frozen=True)
class Work(Generic[R]):
    report: R
    base: Mapping[str, str]
    commits: Mapping[str, str]


class Desk:
    def __init__(self, session: Session, version: str, lab: Lab | None = None) -> None:
        self.session, self.store, self.version = session, session.store, version
        self.lab = lab or Lab(self.store.cache / "gates", {}, {}, 0)
        self.claims = Claims(self.store.cache / "workers")
        names = (path.stem for path in self.store.path(f"tasks/{version}").glob("*.md"))
        self._spent = sum(float(call["dollars"] or 0) for n in names for call in Task(self.store, version, n).calls())

    async def commission(self, task: Task, brief: Brief[R]) -> Work[R]:
        """Raises `Rejected` if the worker failed, gave a malformed report, or wrote though it may only read."""
        order_id = f"{task.feature}.{brief.name}.{digest(self.version, brief.basis, length=6)}"
        journal = self.store.cache / "replies" / f"{order_id}.json"
        if not journal.exists():
            async with self.session.calls:
                await self._carry_out(task, brief, order_id, journal)
        outcome = _Outcome(**json.loads(read_text(journal)))
        if outcome.failure:
            raise Rejected(outcome.failure)
        if outcome.work and brief.role in ("planner", "reviewer"):
            repos = self.lab.repos
            files = [
                f"{n}/{p}" for n, commit in outcome.work.items() for p in repos[n].changes(outcome.base[n], commit)
            ]
            raise Rejected(
                f"A {brief.role} only reads, and this one changed {', '.join(files[:10])}. Its report is void."
            )
        try:
            return Work(brief.report.model_validate(outcome.report), outcome.base, outcome.work)
        except ValidationError as error:
            raise Rejected(f"The report does not fit its schema:\n{explain(error)}") from None

    async def consult(
        self, task: Task, brief: Callable[[int, str], Brief[R]], check: Callable[[R], None] = lambda _: None
    ) -> R:
        """For work outside the checkpoints: asks until `check` raises no `Rejected`. `brief` gets the attempt's
        number and the last failure."""
        failure, used = "", []
        for attempt in range(1, self.session.settings.attempts + 1):
            used.append(brief(attempt, failure))
            try:
                report = (await self.commission(task, used[-1])).report
                check(report)
            except Rejected as rejection:
                failure = str(rejection)
            else:
                return report
        for each in used:
            self.withdraw(f"{task.feature}.{each.name}.")
        raise CheckFailed(f"{used[-1].title} failed {len(used)} times. Run `hora` to try again.\n{failure}")

    async def _carry_out(self, task: Task, brief: Brief[R], order_id: str, journal: Path) -> None:
        agent, budget = self.session.agent, self.session.settings.budget
        if self._spent >= budget:
            raise Paused(
                f"Version {self.version} has cost ${self._spent:.2f}, and the budget is ${budget:.2f}. "
                "Go on with a higher `--budget`."
            )
        bench, base = self.claims.find(order_id) or self._claim(order_id, brief.commits)
        if agent.live and brief.role not in ("planner", "reviewer"):
            await self.lab.install(bench, base)
        standing, text = brief.write(bench)
        key, schema = f"{task.feature}/{brief.name}", schema_of(brief.report)
        readable = (self.store.root / skills.FOLDER, *(self.lab.repos[name].git_dir / "objects" for name in base))
        folder = bench.path / brief.repository
        order = Order(key, order_id, brief.role, brief.title, standing, text, schema, folder, bench.path, readable)
        started, failure = time.monotonic(), ""
        try:
            reply = await agent.run(order)
        except WorkerFailed as failed:
            reply, failure = Reply(None, failed.usage), f"The worker did not finish: {failed}"
        work = self._collect(bench, base, brief.message)
        write_text(journal, json.dumps(asdict(_Outcome(reply.report, failure, base, work))))
        self.claims.release(bench)
        self.session.mailbox.withdraw(order_id)
        seconds = round(time.monotonic() - started if reply.seconds is None else reply.seconds)
        call = {"role": brief.role, "seconds": seconds, "bytes": len((standing + text).encode()), **asdict(reply.usage)}
        self._spent += reply.usage.dollars or 0
        by = "replay" if reply.replayed else agent.name
        task.add_call(
            brief.name, agent=by, **{name: "" if value is None else str(value) for name, value in call.items()}
        )
        task.save()
        if self.session.recording and not reply.replayed:
            self.session.recording.save(order, reply, self._patches(base, work), call)
        self.watch()

    def _claim(self, order_id: str, commits: Mapping[str, str]) -> tuple[Bench, dict[str, str]]:
        bench = self.claims.free()
        self.lab.reset(bench, commits)
        self.claims.claim(bench, order_id, commits)
        return bench, dict(commits)

    def _collect(self, bench: Bench, base: Mapping[str, str], message: str) -> dict[str, str]:
        work = {}
        for name, commit in base.items():
            repo, origin = self.lab.repos[name], self.lab.origins[name]
            tree = bench.snapshot(name, repo)
            changes = repo.changes(commit, tree)
            generated = [path for path in changes if origin.holds(path, "generated")]
            if len(changes) > len(generated):
                work[name] = repo.commit(repo.take(tree, commit, generated), [commit], message or "Void work\n")
        return work

    def _patches(self, base: Mapping[str, str], work: Mapping[str, str]) -> dict[str, str]:
        return {name: self.lab.repos[name].diff(base[name], commit, ["."], "--binary") for name, commit in work.items()}

    def watch(self) -> None:
        """A change to the spec or records from outside may be the person's, so it is neither undone nor trusted."""
        if changed := self.store.changed_outside():
            question = Questions(self.store, self.version).ask(
                "Files changed while Hora was running. Are the changes yours?",
                "\n".join(
                    [
                        *changed[:20],
                        "",
                        "Look at them with `git diff`, and restore what is not yours before you answer. "
                        "Where Hora had to write one of them, the other version is in .hora/cache/outside/.",
                    ]
                ),
                feature="",
                category="outside change",
                options=["What is there now is right"],
            )
            self.store.changed_outside()
            raise NeedsPerson(f"{', '.join(changed[:5])} changed during the run. See {question.id} in `hora status`.")

    def withdraw(self, prefix: str) -> None:
        """Refuses the late reports of these orders."""
        self.session.mailbox.withdraw(prefix)
        for path in (self.store.cache / "replies").glob("*.json"):
            if path.name.startswith(prefix):
                path.unlink()

    def tidy(self) -> None:
        """For when no order is in flight."""
        self.claims.drop_abandoned()
        self.session.mailbox.withdraw("")
        shutil.rmtree(self.store.cache / "replies", ignore_errors=True)
