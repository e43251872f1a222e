"""The folder through which the engine and an editor pass orders and reports. Both sides may restart."""

import json
import os
import secrets
import shutil
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hora.agents.order import Order, Usage
from hora.agents.written_report import faults
from hora.base.errors import HoraError
from hora.base.files import read_text, write_text

LEASE_SECONDS = 45 * 60


@dataclass(frozen=True)
class Mailbox:
    path: Path

    def _orders(self) -> list[Path]:
        return sorted(path.parent for path in self.path.glob("*/order.json"))

    def _alone(self) -> AbstractContextManager[object]:
        """An editor runs commands side by side, and the engine may withdraw an order under any of them."""
        from filelock import FileLock

        return FileLock(self.path / "lock")

    # The engine's side.

    def offer(self, order: Order) -> None:
        folder, report = self.path / order.id, order.bench / "report.json"
        closing = (
            "\n\n# Your report\n\n"
            f"Finish by writing the report, as JSON, to `{report}`. It must fit this schema:\n\n"
            f"```json\n{json.dumps(order.schema, ensure_ascii=False)}\n```\n"
        )
        write_text(folder / "order.md", f"{order.standing}\n\n{order.task}{closing}")
        about = {"title": order.title, "report": str(report), "schema": order.schema}
        write_text(folder / "order.json", json.dumps(about | {"engine": os.getpid(), "offered": time.time()}))

    def reply(self, order_id: str) -> dict[str, Any] | None:
        path = self.path / order_id / "reply.json"
        return json.loads(read_text(path)) if path.exists() else None

    def withdraw(self, prefix: str) -> None:
        for folder in self._orders():
            if folder.name.startswith(prefix):
                with self._alone():
                    (folder / "reply.json").unlink(missing_ok=True)  # First, or a kill could leave it for a new order.
                    shutil.rmtree(folder, ignore_errors=True)

    def silent_seconds(self) -> float:
        """How long ago the editor was last heard from."""
        path = self.path / "heard"
        return time.time() - path.stat().st_mtime if path.exists() else 0

    # The editor's side.

    def hear(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / "heard").touch()

    def take_back(self, prefix: str = "") -> None:
        with self._alone():
            for folder in (folder for folder in self._unanswered() if folder.name.startswith(prefix)):
                (folder / "lease").unlink(missing_ok=True)

    def _unanswered(self) -> list[Path]:
        return [folder for folder in self._orders() if not (folder / "reply.json").exists()]

    def _offered(self, engine: int) -> list[Path]:
        """An order left by an earlier engine counts once this one offers it again."""
        return [folder for folder in self._unanswered() if _about(folder).get("engine") == engine]

    def leasable(self, engine: int) -> list[Path]:
        """Orders that no worker has."""
        return [folder for folder in self._offered(engine) if not _held(folder)]

    def seconds_since_offer(self) -> float:
        return abs(time.time() - max((_about(folder).get("offered", 0.0) for folder in self._orders()), default=0.0))

    def out(self, engine: int) -> list[dict[str, str]]:
        """Orders that a worker has, or would have if the editor had heard of the lease."""
        with self._alone():
            return [_leased(folder) for folder in self._offered(engine) if _held(folder)]

    def lease(self, engine: int) -> list[dict[str, str]]:
        """An order whose lease ran out gets one more worker, and then fails, so that the attempt cap ends it."""
        leased = []
        with self._alone():
            for folder in self.leasable(engine):
                if (folder / "lease").exists():
                    if (folder / "lapsed").exists():
                        _answer(folder, None, Usage(), f"Two workers did not return in {LEASE_SECONDS // 60} minutes.")
                        continue
                    (folder / "lapsed").touch()
                write_text(folder / "lease", secrets.token_hex(4))
                leased.append(_leased(folder))
        return leased

    def submit(self, lease: str, usage: Usage, failure: str = "") -> str:
        """Passes on the worker's report, or its failure. Returns the order's title."""
        with self._alone():
            held = (f for f in self._orders() if (f / "lease").exists() and read_text(f / "lease") == lease)
            folder = next(held, None)
            if folder is None:
                raise HoraError(
                    f"The lease {lease} is stale: its order is done, withdrawn or leased again. Run `hora next`."
                )
            about = _about(folder)
            if (folder / "reply.json").exists():
                raise HoraError(f"The lease {lease} was submitted already. Run `hora next`.")
            _answer(folder, None if failure else _report(Path(about["report"]), about["schema"]), usage, failure)
        return str(about["title"])


def _held(folder: Path) -> bool:
    try:
        return time.time() - (folder / "lease").stat().st_mtime < LEASE_SECONDS
    except FileNotFoundError:
        return False


def _leased(folder: Path) -> dict[str, str]:
    return {"lease": read_text(folder / "lease"), "title": _about(folder)["title"], "order": str(folder / "order.md")}


def _answer(folder: Path, report: Any, usage: Usage, failure: str) -> None:
    reply = {"report": report, "failure": failure, "tokens": usage.tokens, "dollars": usage.dollars}
    seconds = time.time() - (folder / "lease").stat().st_mtime
    write_text(folder / "reply.json", json.dumps(reply | {"seconds": seconds}))


def _about(folder: Path) -> dict[str, Any]:
    try:
        about: dict[str, Any] = json.loads((folder / "order.json").read_bytes())
    except FileNotFoundError:  # It was withdrawn a moment ago.
        return {}
    return about


def _report(path: Path, schema: dict[str, Any]) -> Any:
    remedy = "Have the worker mend it and submit again, or submit with --failed."
    if not path.exists():
        raise HoraError(f"The worker has written no report to {path}. {remedy}")
    try:
        report = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise HoraError(f"{path} is not valid JSON: {error}. {remedy}") from None
    if errors := faults(report, schema):
        raise HoraError("\n".join([f"{path} does not fit the order's schema. {remedy}", *errors]))
    return report
