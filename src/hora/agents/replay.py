"""Recordings of a model's work, and the agent that plays them back.

A recording has a folder for each order, named by its key: `report.json`, `call.json`, and a patch for each
repository that the worker changed.
"""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from hora.agents.order import Agent, Order, Reply, Usage
from hora.base.errors import CheckFailed, HoraError
from hora.base.files import read_text, write_text
from hora.repos.git import Repo


@dataclass(frozen=True)
class Recording:
    path: Path

    def save(self, order: Order, reply: Reply, patches: Mapping[str, str], call: Mapping[str, object]) -> None:
        folder = self.path / order.key
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for repository, patch in patches.items():
            (folder / f"{repository}.patch").write_bytes(patch.encode(errors="surrogateescape"))
        write_text(folder / "call.json", json.dumps(call) + "\n")
        report = json.dumps(reply.report, indent=1, ensure_ascii=False).replace(f"{order.bench}/", "")
        write_text(folder / "report.json", report + "\n")  # Last, as it marks the order as recorded.


class ReplayAgent:
    """With a `fallback`, what is missing from the recording or no longer applies goes to that agent."""

    def __init__(self, recording: Recording, fallback: Agent | None = None) -> None:
        self._recording, self._fallback = recording, fallback
        self.name = fallback.name if fallback else "replay"
        self.live = fallback is not None

    async def run(self, order: Order) -> Reply:
        folder = self._recording.path / order.key
        problem = _apply(folder, order) if (folder / "report.json").exists() else "does not hold it"
        if not problem:
            return Reply(json.loads(read_text(folder / "report.json")), Usage(0, 0), replayed=True)
        if self._fallback:
            return await self._fallback.run(order)
        raise CheckFailed(
            f"The order {order.key} is needed, but the recording {problem}. To go on with a live model, run "
            "`hora --agent claude`, or type /hora in an editor."
        )


def _apply(folder: Path, order: Order) -> str:
    """Applies all of the order's patches, or none. Returns what stood in the way."""
    trees = []
    for patch in sorted(folder.absolute().glob("*.patch")):
        # The patch is applied to an index of its own, so that files left by an interrupted run do not matter.
        repo = Repo(order.bench / patch.stem)
        index = {"GIT_INDEX_FILE": str(repo.path / ".git/replay")}
        try:
            repo.git("read-tree", "HEAD", env=index)
            repo.git("apply", "--cached", "--whitespace=nowarn", str(patch), env=index)
        except HoraError as error:
            return f"has a patch for it that no longer applies ({error})"
        trees.append((repo, repo.git("write-tree", env=index)))
    for repo, tree in trees:
        repo.git("-c", "core.autocrlf=false", "read-tree", "--reset", "-u", tree)
    return ""
