"""Telling a person who is away: their own command runs when Hora needs them, and when a run ends.

The text comes partly from models, so it travels in variables and on standard input, and never in the command.
"""

import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from hora.base.errors import HoraError, NeedsPerson, Paused
from hora.base.text import count, plain, trimmed
from hora.flow.run import Event
from hora.flow.standing import Standing
from hora.records.store import Busy, Store

Occasion = Literal["question", "waiting", "paused", "failed", "done"]
Tell = Callable[[Event], None]
SECONDS = 20


def _run(command: str, root: Path, occasion: Occasion, message: str) -> str:
    """What went wrong, if anything."""
    text = trimmed(plain(message), 4000).encode(errors="replace")
    variables = os.environ | {"HORA_EVENT": occasion, "HORA_MESSAGE": text.decode(), "HORA_PROJECT": str(root)}
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    try:
        process = subprocess.Popen(
            ["sh", "-c", command], cwd=root, env=variables, stdin=pipe, stdout=quiet, start_new_session=True
        )
    except (OSError, ValueError) as error:
        return f"did not start ({error})"
    with process:
        try:
            process.communicate(text + b"\n", timeout=SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return f"did not finish in {SECONDS} seconds"
    return f"exited with {process.returncode}" if process.returncode else ""


def _progress(root: Path) -> str:
    with suppress(HoraError):  # There may be no spec yet.
        standing = Standing.read(Store(root))
        if names := [feature.id for feature in standing.spec.features]:
            return f" {sum(map(standing.accepted, names))} of {count(len(names), 'feature')} accepted."
    return ""


@contextmanager
def notifying(command: str, root: Path, tell: Tell) -> Iterator[Tell]:
    """Yields the `tell` to run with. A command that fails or hangs earns a note, and holds up no work."""
    if not command:
        yield tell
        return
    sender = ThreadPoolExecutor(1)

    def send(occasion: Occasion, message: str) -> None:
        if fault := _run(command, root, occasion, message):
            tell(Event("note", f"The `notify` command of .hora/settings.toml {fault}."))

    def listen(event: Event) -> None:
        tell(event)
        if event.kind == "asked":
            sender.submit(send, "question", f"#{event.feature}: {event.text}" if event.feature else event.text)

    try:
        yield listen
    except KeyboardInterrupt:  # The person is here, and wants it to end now.
        sender.shutdown(wait=False, cancel_futures=True)
        raise
    except Busy:  # The run that holds the project speaks for it.
        raise
    except NeedsPerson as error:
        sender.submit(send, "waiting", f"{error}{_progress(root)}")
        sender.shutdown()
        raise
    except Exception as error:
        message = str(error) if isinstance(error, HoraError) else f"Hora failed: {error!r}."
        sender.submit(send, "paused" if isinstance(error, Paused) else "failed", message)
        sender.shutdown()
        raise
    sender.submit(send, "done", f"The run has finished.{_progress(root)}")
    sender.shutdown()
