"""`.hora/hotfix/<number>.md`: a task file for each hotfix, with what it is for, how it ended and what it owes."""

from datetime import date
from typing import Literal

from hora.base.text import digest
from hora.records.page import Entry
from hora.records.store import Store
from hora.records.task import Task

FOLDER = "hotfix"
Ending = Literal["landed", "refused", "dropped"]
_ABOUT, _ENDING = "Fixed means", "Outcome"


class Hotfix(Task):
    def __init__(self, store: Store, number: int) -> None:
        super().__init__(store, "", f"hotfix-{number}", f"{FOLDER}/{number}.md")
        self.number, self.branch = number, f"hotfix/{number}"

    def begin(self, sentence: str, version: str, by: str, how: str) -> None:
        self.page.parts[0].blocks.append(f"# #{self.feature}\n")
        mark = "fix_" + digest(self.feature, sentence, length=6)
        fields = {"id": mark, "version": version, "by": by, "how": how, "on": date.today().isoformat()}
        self.page.part(_ABOUT).add(Entry(sentence, fields))
        self.save()

    @property
    def about(self) -> Entry:
        """The person's sentence. Its fields gather what the hotfix is found to touch."""
        return next(self.page.entries(_ABOUT), Entry(""))

    def listed(self, field: str) -> list[str]:
        return list(filter(None, self.about[field].split("\n")))

    def note(self, field: str, more: list[str]) -> None:
        self.about.update(None, **{field: "\n".join(dict.fromkeys([*self.listed(field), *more]))})

    @property
    def ending(self) -> Entry:
        return next(self.page.entries(_ENDING), Entry(""))

    @property
    def outcome(self) -> str:
        return self.ending["state"] or "open"

    def end(self, state: Ending, text: str, **fields: str) -> None:
        self.page.part(_ENDING).add(Entry(text, {"state": state, "on": date.today().isoformat(), **fields}))
        self.save()

    def debts(self) -> list[Entry]:
        return [finding for finding in self.open_findings() if finding["debt"]]


def hotfixes(store: Store, state: str = "") -> list[Hotfix]:
    stems = (path.stem for path in store.path(FOLDER).glob("*.md"))
    found = (Hotfix(store, number) for number in sorted(int(stem) for stem in stems if stem.isdecimal()))
    return [hotfix for hotfix in found if hotfix.about.text and state in ("", hotfix.outcome)]
