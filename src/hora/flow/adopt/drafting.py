"""A model drafts the handbook of adopted code, the engine proves it, and a person approves it."""

import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from hora.agents.reports import Report
from hora.base.errors import CheckFailed, NeedsPerson
from hora.base.files import read_text, write_text
from hora.base.text import digest, one_line
from hora.flow.adopt.existing import adopted_code, slot
from hora.flow.adopt.proof import Code, Trial
from hora.flow.desk import Brief, Desk
from hora.flow.interview.draft import standing_of
from hora.flow.prompting import render
from hora.flow.run import Event, Rejected, Session
from hora.flow.standing import PROJECT
from hora.gates.lab import Lab
from hora.gates.verdict import Fault
from hora.records.adoption import Adoption
from hora.records.questions import Question, Questions
from hora.records.task import Task
from hora.repos.bench import Bench
from hora.stack import sandbox
from hora.stack.handbook import FOLDER, Origin

_PROJECT, _TRIAL = "_project", "_trial"  # On the drafter's bench, beside the code.
_FILES = (f"{FOLDER}/stack.toml", f"{FOLDER}/README.md")
_STEP, _APPROVAL = "Handbook", "Do you approve the handbook's commands?"
_UNKNOWN = Origin("code", "", {"install": "", "test": ""}, {}, "")


class _Workshop(Lab):
    """The drafter's shell may have no network, so its `check` finds the last draft installed."""

    def __init__(self, root: Path, code: Code, session: Session) -> None:
        repos = {_PROJECT: session.store.repo} | {slot(folder): repo for folder, (repo, _) in code.items()}
        super().__init__(root, repos, dict.fromkeys(repos, _UNKNOWN), 0)
        self.code = code

    async def install(self, bench: Bench, commits: Mapping[str, str]) -> None:
        with suppress(Fault, NeedsPerson):
            trial = Trial(bench.path / _PROJECT, self.code, bench.path / _TRIAL)
            async with trial.lab.bench(trial.commits):
                return


class Drafting:
    def __init__(self, session: Session, version: str) -> None:
        self.session, self.store, self.version = session, session.store, version
        self.adoption, self.questions = Adoption.read(self.store), Questions(self.store, version)
        self.code = adopted_code(self.store, version)
        self.desk = Desk(session, version, _Workshop(self.store.cache / "gates", self.code, session))

    def _text(self, name: str) -> str:
        return read_text(self.store.root / name) if (self.store.root / name).exists() else ""

    @property
    def _digest(self) -> str:
        return digest(*map(self._text, _FILES), *self.code)

    def _last_question(self) -> Question | None:
        asked = (question for question in reversed(self.questions.all()) if question.category == "handbook")
        return next(asked, None)

    async def go_on(self) -> None:
        """Returns when the handbook is approved, or a question waits."""
        failure, last = "", self._last_question()
        if last and last.part.fields.get("digest") != self._digest and last.blocks:
            self.questions.close(last, "The handbook has changed since.", "the handbook", "edited")
        if self.questions.open():
            return
        if last and last.id != self.adoption.heard and last.part.fields.get("digest") == self._digest:
            if last.title == _APPROVAL and last.is_agreed:
                self.adoption.approved = last.id
                self._save("Approve the handbook")
                self.desk.tidy()
                return
            failure = f'A person was asked "{last.title}" and answered: {last.answer}'
        for left in range(self.session.settings.attempts, -1, -1):
            if not failure and not (failure := await self._prove()):
                return
            if not left:
                break
            failure = await self._draft(failure, last.id if last else "")
            if self.questions.open():
                return
        raise CheckFailed(
            f"No draft of the handbook could be proved. Run `hora` to try again, or mend {_FILES[0]} first.\n{failure}"
        )

    async def _prove(self) -> str:
        """What is wrong with the handbook. If nothing is, the person is asked."""
        if not self._text(_FILES[0]).strip():
            return "There is no draft yet."
        self.session.tell(Event("working", "running each command", step=_STEP))
        try:
            evidence = await Trial(self.store.root, self.code, self.store.cache / "trial").prove()
        except Fault as fault:
            self.session.tell(Event("failed", one_line(str(fault), 300), step=_STEP))
            return str(fault)
        self.session.tell(Event("passed", "; ".join(evidence), step=_STEP))
        self._ask(_APPROVAL, render("adopt/approval", evidence=evidence, handbook=self._text(_FILES[0])), ["Yes"])
        return ""

    def _ask(self, title: str, detail: str, options: list[str]) -> None:
        asked = self.questions.ask(
            title, detail, feature="", category="handbook", options=options, spec_digest=self._digest
        )
        self._save("Ask about the handbook")
        self.session.tell(Event("asked", f"{asked.id}. {asked.title}"))

    def _save(self, message: str) -> None:
        self.adoption.save(self.store)
        self.store.commit(message, FOLDER)

    async def _draft(self, failure: str, heard: str) -> str:
        """Why the order came to nothing, if it did."""
        self._save("Keep the handbook as it stands")  # A person may have edited it, and the drafter starts from it.
        self.store.changed_outside()
        commits = {_PROJECT: self.store.repo.resolve("HEAD")} | {
            slot(f): commit for f, (_, commit) in self.code.items()
        }

        def write(bench: Bench) -> tuple[str, str]:
            write_text(bench.path / "check", self._check(bench))
            folders = {folder: bench.path / slot(folder) for folder in self.code}
            values = {"bench": bench.path, "folders": folders, "handbook": bench.path / _PROJECT / FOLDER}
            named = [each for each in standing_of(self.store).spec.repositories if each.directory in self.code]
            return render("adopt/standing"), render("adopt/task", failure=failure, named=named, **values)

        self.session.tell(Event("working", "the model is drafting", step=_STEP))
        name, title = f"handbook-{self.adoption.drafts + 1}", "Draft the handbook"
        brief = Brief(name, "implementer", title, Report, write, self._digest, commits, _PROJECT, f"{title}\n")
        try:
            work = await self.desk.commission(Task(self.store, self.version, PROJECT), brief)
        except Rejected as rejection:
            self.adoption.drafts += 1
            return f"{failure}\n\n{rejection}"
        for path in _FILES if _PROJECT in work.commits else ():
            shown = self.store.repo.run("cat-file", "blob", f"{work.commits[_PROJECT]}:{path}", allow=(0, 128))
            self.store.put(self.store.root / path, shown.stdout or self._text(path))
        self.adoption.drafts, self.adoption.heard = self.adoption.drafts + 1, heard
        self._save(title)
        if need := work.report.need:
            self._ask(need.title, need.detail, need.options)
        return ""

    def _check(self, bench: Bench) -> str:
        main = [sys.executable, "-P", "-c", "from hora.flow.adopt.proof import main; main()"]
        pairs = [word for folder in self.code for word in (folder, str(bench.path / slot(folder)))]
        path = shlex.quote(sandbox.environment("gate")["PATH"])
        return f"PATH={path} exec {shlex.join([*main, str(bench.path / _PROJECT), str(bench.path / _TRIAL), *pairs])}\n"
