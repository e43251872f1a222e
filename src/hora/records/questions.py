"""`.hora/questions/<version>/open.md`: what a person was asked, and what they answered."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from hora.base.text import one_line, plain
from hora.records.page import Entry, Part, as_text, comment
from hora.records.store import Store

Category = Literal["requirement", "environment", "stuck", "outside change", "handbook"]
KEEPS_SPEC = " (The spec stays as it is.)"  # Ends an option, so that whoever takes it has seen that.
_UNANSWERED = "Not answered yet"
_HEADING = re.compile(r"(Q\d+)\b[\s.·—–:-]*(.*)")
_BLOCKING = re.compile(r"(?<![\w-])blocking[*`\s]*:[*`\s]*(\w+)", re.IGNORECASE)
_LISTED = re.compile(r"[*`]*(spec|category|blocking)[*`]*:[*`\s]*(.*?)[*`]*", re.IGNORECASE)


def _quoted(line: str) -> str:
    indent = len(line.rstrip()) - len(line.strip())
    return f"> {'&#32;' * indent}{as_text(line)}".rstrip() + "\n"


@dataclass(frozen=True)
class Question:
    id: str
    title: str
    part: Part

    def _said(self, key: str) -> str:
        """From a comment, or from a list entry as a model may have typed it."""
        listed = (found for entry in self.part.entries if (found := _LISTED.fullmatch(entry.text)))
        return self.part.fields.get(key) or next((found[2] for found in listed if found[1].lower() == key), "")

    @property
    def feature(self) -> str:
        """Nothing for a question that holds up the whole project."""
        return self._said("spec").removeprefix("#").replace("(project)", "")

    @property
    def category(self) -> str:
        return self._said("category")

    @property
    def _is_ours(self) -> bool:
        return any(box.text.startswith((_UNANSWERED, "Answer: ")) for box in self.boxes[:1])

    @property
    def detail(self) -> str:
        if not self._is_ours:
            return re.sub(r"(?s)<!--.*?-->\n?", "", "".join(map(str, self.part.blocks[1:]))).strip()
        quoted = (b[1:].strip(" \n") for b in self.part.blocks if isinstance(b, str) and b.startswith(">"))
        return html.unescape("\n".join(quoted))

    @property
    def options(self) -> list[str]:
        return [entry.text for entry in self.part.entries if entry["option"]]

    @property
    def suggested(self) -> str:
        return next((entry.text for entry in self.part.entries if entry["option"] == "suggested"), "")

    @property
    def boxes(self) -> list[Entry]:
        return [entry for entry in self.part.entries if entry.checked is not None]

    @property
    def answer(self) -> str:
        return next((box.text.removeprefix("Answer: ") for box in reversed(self.boxes) if box["by"]), "")

    @property
    def is_agreed(self) -> bool:
        return self.answer.strip(" .!").casefold() in ("y", "yes")

    def is_settled_by(self, answer: str) -> bool:
        """An answer about requirements must first be in the spec, unless it is an option that keeps the spec."""
        return self.category != "requirement" or (answer in self.options and answer.endswith(KEEPS_SPEC))

    @property
    def blocks(self) -> bool:
        """Open unless it is clearly resolved or clearly does not block."""
        if (boxes := self.boxes) and (all(box.checked for box in boxes) or (boxes[-1].checked and boxes[-1]["how"])):
            return False
        # Its prose may speak of another question's blocking, so only its own fields and heading count.
        said = _BLOCKING.search(f"blocking: {own}" if (own := self._said("blocking")) else self.title)
        return not said or said[1].lower() != "no"


class Questions:
    def __init__(self, store: Store, version: str) -> None:
        self.store, self.name = store, f"questions/{version}/open.md"
        self.page = store.page(self.name)

    def all(self) -> list[Question]:
        headings = ((_HEADING.match(part.title), part) for part in self.page.parts)
        return [Question(found[1], found[2], part) for found, part in headings if found]

    def open(self) -> list[Question]:
        return [question for question in self.all() if question.blocks]

    def ask(
        self,
        title: str,
        detail: str,
        *,
        feature: str,
        category: Category,
        options: Sequence[str] = (),
        spec_digest: str = "",
    ) -> Question:
        """The first option is the suggested one."""
        if not self.page.parts[0].blocks:
            self.page.parts[0].blocks.append("# Questions\n")
        number = 1 + max((int(question.id[1:]) for question in self.all()), default=0)
        part = self.page.part(f"Q{number}. {one_line(title, 160)}")
        fields = {"spec": feature or "(project)", "blocking": "yes", "category": category, "digest": spec_digest}
        part.blocks += [comment({key: value}) + "\n" for key, value in fields.items() if value]
        part.blocks += ["\n", *map(_quoted, plain(detail).splitlines()), "\n"]
        part.blocks += [Entry(text, {"option": "other" if n else "suggested"}) for n, text in enumerate(options)]
        part.blocks.append(Entry(_UNANSWERED, checked=False))
        self.store.save(self.name)
        return self.all()[-1]

    def close(self, question: Question, answer: str, by: str, how: str) -> None:
        fields = {"by": by, "how": how, "on": date.today().isoformat()}
        if question.boxes and question.boxes[-1].text == _UNANSWERED:
            question.boxes[-1].set(f"Answer: {answer}", fields, True)
        else:  # What others wrote stays as it is.
            question.part.add(Entry(f"Answer: {answer}", fields, True))
        self.store.save(self.name)
