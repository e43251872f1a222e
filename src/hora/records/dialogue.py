"""`.hora/spec/<version>/dialogue.json`: all that was asked, answered, proposed and decided about a spec.

It is JSON, unlike the other records, since a proposal must come back byte for byte.
"""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from hora.records.store import Store

Outcome = Literal["", "approved", "reworded", "commented", "overtaken"]


@dataclass
class Asked:
    id: str  # `I1`, `I2` and so on. The build's questions start with `Q`.
    text: str
    context: str = ""
    options: list[str] = field(default_factory=list)  # The suggested one first.
    answer: str = ""
    by: str = ""
    how: str = ""


@dataclass
class Proposal:
    id: str
    key: str
    text: str  # With the marks around the model's own ideas. Nothing removes the section.
    replaces: str  # The digest of the section that it was written against.
    edited: bool = False  # By the person.
    outcome: Outcome = ""  # `overtaken`: the person changed that section in the file meanwhile.
    comment: str = ""
    by: str = ""
    how: str = ""
    written: bool = False


@dataclass
class Round:
    """One turn of the model, and what the person made of it."""

    topic: str
    said: str = ""
    questions: list[Asked] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    stages: list[int] = field(default_factory=list)  # Those that a later version's request touches.
    faults: dict[str, list[str]] = field(default_factory=dict)  # A review's, by the stage that owns them.


class Dialogue:
    def __init__(self, store: Store, version: str) -> None:
        self.store, self.version, self.name = store, version, f"spec/{version}/dialogue.json"
        with store.parsing(self.name) as kept:
            kept = kept or {}
            self.interview: Literal["", "begun", "finished"] = kept.get("interview", "")
            self.rounds = [_round(**each) for each in kept.get("rounds", [])]
            # Answers to the build's questions, by their ids.
            self.answers = {key: Asked(**each) for key, each in kept.get("answers", {}).items()}
            self.spec_digest: str = kept.get("spec_digest", "")  # Of spec.md as it was last seen.
            self.edited_after: list[int] = kept.get("edited_after", [])  # The rounds that a hand edit followed.

    def save(self) -> None:
        kept = {
            "interview": self.interview,
            "spec_digest": self.spec_digest,
            "edited_after": self.edited_after,
            "answers": {key: asdict(each) for key, each in self.answers.items()},
            "rounds": [asdict(each) for each in self.rounds],
        }
        self.store.write_json(self.name, kept)

    def on(self, topic: str) -> list[Round]:
        return [each for each in self.rounds if each.topic == topic]

    @property
    def questions(self) -> list[Asked]:
        return [asked for each in self.rounds for asked in each.questions]

    @property
    def proposals(self) -> list[Proposal]:
        return [proposal for each in self.rounds for proposal in each.proposals]


def _round(questions: list[Any], proposals: list[Any], **rest: Any) -> Round:
    return Round(questions=[Asked(**q) for q in questions], proposals=[Proposal(**p) for p in proposals], **rest)
