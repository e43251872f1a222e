"""The person's side of a recording: `_person/decisions.json`, and spec.md as each of their hand edits left it."""

import json
from collections.abc import Callable
from pathlib import Path

from hora.base.files import read_text, write_text
from hora.base.text import one_line
from hora.flow.interview.draft import Draft
from hora.flow.person import Absent, Shown, Verdict
from hora.flow.run import Event
from hora.records.dialogue import Asked, Dialogue

FOLDER = "_person"


def record_person(recording: Path, dialogue: Dialogue) -> None:
    """For the moments between rounds, when all that the person had to say is said."""
    answers = {asked.id: {"answer": asked.answer} for asked in dialogue.questions}
    verdicts = {
        p.id: {"outcome": p.outcome, "comment": p.comment} | ({"edit": p.text} if p.edited else {})
        for p in dialogue.proposals
    }
    write_text(recording / FOLDER / "decisions.json", json.dumps(answers | verdicts, indent=1, ensure_ascii=False))
    if (position := len(dialogue.rounds)) in dialogue.edited_after:
        write_text(recording / FOLDER / f"spec-{position}.md", Draft(dialogue.store, dialogue.version).text())


class RecordedPerson(Absent):
    """Stands in for the person in the demo only. The screen and the record both say that a model played the part."""

    name, how = "the demo", "model-written, replayed"

    def __init__(self, recording: Path, tell: Callable[[Event], None]) -> None:
        self._folder, self._tell = recording / FOLDER, tell
        self._decisions: dict[str, dict[str, str]] = json.loads(read_text(self._folder / "decisions.json"))

    def reply(self, asked: Asked) -> str:
        answer = self._decisions.get(asked.id, {}).get("answer", "")
        self._tell(
            Event("asked", f"{one_line(asked.text, 200)}\n        Model-written answer: {one_line(answer, 200)}")
        )
        return answer

    def judge(self, shown: Shown) -> Verdict:
        if not shown.id:
            return Verdict("approve")  # A recorded hand edit. The demo checks the whole text at the end.
        decided = self._decisions.get(shown.id, {})
        if decided.get("edit", shown.text) != shown.text:
            return Verdict("edit", decided["edit"])
        match decided.get("outcome"):
            case "approved" | "reworded":
                return Verdict("approve")
            case "commented":
                said = f"Model-written comment on {shown.section.title}: {one_line(decided['comment'], 200)}"
                self._tell(Event("sent back", said))
                return Verdict("comment", decided["comment"])
            case "overtaken":
                return Verdict("overtaken")
        return Verdict("later")

    def edit_by_hand(self, dialogue: Dialogue) -> None:
        edited = self._folder / f"spec-{len(dialogue.rounds)}.md"
        if edited.exists() and len(dialogue.rounds) not in dialogue.edited_after:
            self._tell(Event("note", "A model-written edit of spec.md is replayed here."))
            dialogue.store.put(dialogue.store.root / "specs" / dialogue.version / "spec.md", read_text(edited))
