"""The folder through which the engine and an editor pass orders and reports. Both sides may restart."""

import json
import os
import secrets
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hora.agents.order import Order, Usage
from hora.base.errors import HoraError
from hora.base.files import read_text, write_text

LEASE_SECONDS = 45 * 60


@dataclass(frozen=True)
class Mailbox:
    path: Path

    def _orders(self) -> list[Path]:
        return sorted(path.parent for path in self.path.glob("*/order.json"))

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
        write_text(folder / "order.json", json.dumps(about | {"engine": os.getpid()}))

    def reply(self, order_id: str) -> dict[str, Any] | None:
        path = self.path / order_id / "reply.json"
        return json.loads(read_text(path)) if path.exists() else None

    def withdraw(self, prefix: str) -> None:
        for folder in self._orders():
            if folder.name.startswith(prefix):
                shutil.rmtree(folder, ignore_errors=True)

    def silent_seconds(self) -> float:
        """How long ago the editor was last heard from."""
        path = self.path / "heard"
        return time.time() - path.stat().st_mtime if path.exists() else 0

    # The editor's side.

    def hear(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / "heard").touch()

    def take_back(self) -> None:
        for folder in self._orders():
            (folder / "lease").unlink(missing_ok=True)

    def leasable(self, engine: int) -> list[Path]:
        """Orders that no worker has. One left by an earlier engine counts once this one offers it again."""

        def held(lease: Path) -> bool:
            return lease.exists() and time.time() - lease.stat().st_mtime < LEASE_SECONDS

        orders = (f for f in self._orders() if not (f / "reply.json").exists() and not held(f / "lease"))
        return [folder for folder in orders if _about(folder).get("engine") == engine]

    def lease(self, engine: int) -> list[dict[str, str]]:
        leased = []
        for folder in self.leasable(engine):
            if about := _about(folder):
                write_text(folder / "lease", lease := secrets.token_hex(4))
                leased.append({"lease": lease, "title": about["title"], "order": str(folder / "order.md")})
        return leased

    def submit(self, lease: str, usage: Usage, failure: str = "") -> str:
        """Passes on the worker's report, or its failure. Returns the order's title."""
        held = (f for f in self._orders() if (f / "lease").exists() and read_text(f / "lease") == lease)
        folder = next(held, None)
        if folder is None:
            raise HoraError(
                f"The lease {lease} is stale: its order is done, withdrawn or leased again. Run `hora next`."
            )
        about = _about(folder)
        if (folder / "reply.json").exists():
            raise HoraError(f"The lease {lease} was submitted already. Run `hora next`.")
        report = None if failure else _report(Path(about["report"]), about["schema"])
        reply = {"report": report, "failure": failure, "tokens": usage.tokens, "dollars": usage.dollars}
        seconds = time.time() - (folder / "lease").stat().st_mtime
        write_text(folder / "reply.json", json.dumps(reply | {"seconds": seconds}))
        return str(about["title"])


def _about(folder: Path) -> dict[str, Any]:
    try:
        about: dict[str, Any] = json.loads((folder / "order.json").read_bytes())
    except FileNotFoundError:  # It was withdrawn a moment ago.
        return {}
    return about


def _report(path: Path, schema: dict[str, Any]) -> Any:
    from jsonschema import Draft202012Validator

    remedy = "Have the worker mend it and submit again, or submit with --failed."
    if not path.exists():
        raise HoraError(f"The worker has written no report to {path}. {remedy}")
    try:
        report = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise HoraError(f"{path} is not valid JSON: {error}. {remedy}") from None
    if errors := [f"{e.json_path}: {e.message[:200]}" for e in Draft202012Validator(schema).iter_errors(report)]:
        raise HoraError("\n".join([f"{path} does not fit the order's schema. {remedy}", *errors[:10]]))
    return report
