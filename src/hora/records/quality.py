"""`.hora/quality/<version>/<repository>.jsonl`: figures of the commit that landed last, a line for each file."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from hora.records.store import Store


@dataclass
class Figures:
    """Of one file of the product. What was not measured is nothing."""

    path: str
    blob: str = ""  # A generated file is here only for its imports, and has none.
    lines: int | None = None  # Of code.
    functions: list[int] | None = None  # The cyclomatic complexity of each.
    worst: str = ""  # The name of the most complex.
    covered: list[int] | None = None  # The lines that the tests ran, and the lines that they could.
    imports: list[str] | None = None


@dataclass
class Quality:
    commit: str
    unmeasured: dict[str, str] = field(default_factory=dict)  # Why `coverage` or `imports` has no figure.
    files: list[Figures] = field(default_factory=list)

    def __str__(self) -> str:
        files = ({key: value for key, value in asdict(file).items() if value not in (None, "")} for file in self.files)
        rows = [{"commit": self.commit, "unmeasured": self.unmeasured}, *files]
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def quality_record(version: str, repository: str) -> str:
    return f"quality/{version}/{repository}.jsonl"


def read_quality(store: Store, versions: Sequence[str], repository: str) -> Quality | None:
    """The latest. One that cannot be read counts as none, and the next landing writes it again."""
    text = next(filter(None, (store.read(quality_record(version, repository)) for version in reversed(versions))), "")
    try:
        head, *files = map(json.loads, text.rstrip("\n").split("\n"))
        return Quality(**head, files=[Figures(**file) for file in files])
    except (ValueError, TypeError):
        return None
