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

Category = Literal["requirement", "environment", "stuck", "outside change"]
_HEADING = re.compile(r"(Q\d+)\b[\s.·—–:-]*(.*)")
_NOT_BLOCKING = re.compile(r"blocking\W*no\b", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    id: str
    title: str
    part: Part

    @property
    def feature(self) -> str:
        """Nothing for a question that holds up the whole project."""
        return self.part.fields.get("spec", "").removeprefix("#").replace("(project)", "")

    @property
    def category(self) -> str:
        return self.part.fields.get("category", "")

    @property
    def detail(self) -> str:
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
        return next((box.text.removeprefix("Answer: ") for box in self.boxes if box["by"]), "")

    @property
    def blocks(self) -> bool:
        """Open unless it is clearly resolved or clearly does not block."""
        if self.boxes and all(box.checked for box in self.boxes):
            return False
        return not any(_NOT_BLOCKING.search(str(b)) for b in self.part.blocks if not str(b).startswith(">"))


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
        part.blocks += ["\n", *(f"> {as_text(line)}".rstrip() + "\n" for line in plain(detail).splitlines()), "\n"]
        part.blocks += [Entry(text, {"option": "other" if n else "suggested"}) for n, text in enumerate(options)]
        part.blocks.append(Entry("Not answered yet", checked=False))
        self.store.save(self.name)
        return self.all()[-1]

    def close(self, question: Question, answer: str, by: str, how: str) -> None:
        fields = {"by": by, "how": how, "on": date.today().isoformat()}
        *others, last = question.boxes or [question.part.add(Entry("", checked=False))]
        for box in others:
            box.update(True)
        if last.text in ("", "Not answered yet"):
            last.set(f"Answer: {answer}", fields, True)
        else:
            last.update(True)
            question.part.add(Entry(f"Answer: {answer}", fields, True))
        self.store.save(self.name)
