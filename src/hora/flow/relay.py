"""The editor's side of the mailbox: `hora next` keeps an engine running in the background, and says what it needs."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from filelock import FileLock, Timeout

from hora.agents.mailbox import Mailbox
from hora.base.errors import HoraError
from hora.base.files import read_text, write_text
from hora.flow.interview.waiting import unheard, waiting_questions, waiting_sections
from hora.flow.standing import open_version
from hora.flow.status import open_questions
from hora.records.dialogue import Dialogue
from hora.records.questions import Questions
from hora.records.store import Busy, Store

WAIT_SECONDS = 25
BURST_SECONDS = 0.3  # More orders often follow one that has just come.
HOTFIX = "hotfix"  # The engine's command, when it is started for one.
_STARTED_BY_NEXT = "HORA_RELAY"


@contextmanager
def reporting_end(store: Store, done: str) -> Iterator[None]:
    """In an engine that `hora next` started: leaves word of how the run ended."""

    def leave_word(code: int, message: str) -> None:
        if os.environ.get(_STARTED_BY_NEXT):
            write_text(store.cache / "mailbox/ended.json", json.dumps({"exit": code, "message": message}))

    try:
        yield
    except Busy:  # Two were started at once, and the other will leave word.
        raise
    except Exception as error:
        known = isinstance(error, HoraError)
        message = str(error) if known else f"The engine failed: {error!r}. Its log is {store.cache / 'engine.log'}."
        leave_word(getattr(error, "exit_code", 1), message)
        raise
    leave_word(0, done)


def _start(store: Store, options: Sequence[str]) -> subprocess.Popen[bytes]:
    with (store.cache / "engine.log").open("ab") as log:
        engine = subprocess.Popen(
            [sys.executable, "-P", "-m", "hora", "--agent=editor", "--unattended", *options],
            cwd=store.root,
            env=os.environ | {_STARTED_BY_NEXT: "1", "PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    write_text(store.cache / "mailbox/engine.json", json.dumps({"pid": engine.pid, "hotfix": HOTFIX in options}))
    return engine


def make_way(store: Store, *, dropping: bool = False) -> None:
    """Stops the engine that /hora left in the background, for a hotfix. Its orders and leases stay as they are."""
    path, deadline = store.cache / "mailbox/engine.json", time.monotonic() + WAIT_SECONDS
    started, engine = json.loads(read_text(path)) if path.exists() else {}, store.holder()
    if started.get("pid") == engine and (dropping or not started["hotfix"]):
        with suppress(ProcessLookupError):
            os.kill(engine, signal.SIGINT)
        while store.holder() == engine and time.monotonic() < deadline:
            time.sleep(0.1)


def _questions(store: Store) -> list[dict[str, Any]]:
    try:
        dialogue = Dialogue(store := Store(store.root), version := open_version(store))
        asked = open_questions(Questions(store, version))
        return [*(q for q in asked if q["id"] not in dialogue.answers), *waiting_questions(dialogue)]
    except HoraError:
        return []  # The engine says what is wrong with the project.


def _for_person(store: Store) -> dict[str, Any]:
    dialogue = Dialogue(store := Store(store.root), open_version(store))
    sections = [
        {
            "digest": shown.digest,
            "title": shown.section.title,
            "from": "the model" if shown.id else "an edit of the file",
            "text": shown.text or "(This section is removed.)",
            "losses": shown.losses,
            "reopens": shown.reopens,
            "problems": shown.problems,
            "may_be_wording_only": shown.may_be_wording,
        }
        for shown in waiting_sections(dialogue)
    ]
    return {"said": unheard(dialogue), "questions": _questions(store), "sections": sections}


def _ending(store: Store, *, hotfix: bool) -> dict[str, Any] | None:
    """Told once. The next call starts the engine again."""
    path = store.cache / "mailbox/ended.json"
    if not path.exists():
        return None
    ended = json.loads(read_text(path))
    path.unlink(missing_ok=True)
    if ended["exit"] == 3 and not hotfix:
        waiting = _for_person(store)
        if waiting["questions"] or waiting["sections"]:
            return {"state": "question", "message": ended["message"], **waiting}
        if ended["message"].startswith(("Waiting for", "These sections")):
            return None  # They were dealt with meanwhile.
    return {"state": "stopped" if ended["exit"] else "done", "message": ended["message"], "questions": []}


def next_for_editor(store: Store, options: Sequence[str], *, again: bool) -> dict[str, Any]:
    mailbox, deadline = Mailbox(store.cache / "mailbox"), time.monotonic() + WAIT_SECONDS
    mailbox.hear()
    if hotfix := HOTFIX in options:
        make_way(store)
    if again:
        mailbox.take_back(f"{HOTFIX}-" if hotfix else "")
        (mailbox.path / "ended.json").unlink(missing_ok=True)  # It was meant for an editor that has closed.
    # One call at a time: that of a shell which timed out may still be running.
    with suppress(Timeout), FileLock(mailbox.path / "next.lock", timeout=WAIT_SECONDS):
        if news := _await_news(store, mailbox, options, deadline):
            return news
    return {"state": "wait", "out": mailbox.out(store.holder()), "questions": _questions(store)}


def _await_news(store: Store, mailbox: Mailbox, options: Sequence[str], deadline: float) -> dict[str, Any] | None:
    started = None
    while time.monotonic() < deadline:
        if engine := store.holder():
            if mailbox.leasable(engine):
                questions = _questions(store)  # Before leasing, so that little can come between a lease and its news.
                time.sleep(max(0, BURST_SECONDS - mailbox.seconds_since_offer()))
                if orders := mailbox.lease(engine):
                    return {"state": "orders", "orders": orders, "questions": questions}
        elif started is None or started.poll() is not None:
            if ending := _ending(store, hotfix=HOTFIX in options):
                return ending
            if started and started.returncode != 3:
                raise HoraError(f"The engine ended with {started.returncode}. Its log is {store.cache / 'engine.log'}.")
            started = _start(store, options)
        time.sleep(0.1)
    return None
