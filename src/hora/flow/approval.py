"""Nothing is built from text that a person has not approved. This is about text that is in `specs/` already."""

from dataclasses import replace
from functools import cached_property

from hora.base.errors import HoraError, NeedsPerson
from hora.base.text import plain
from hora.flow.interview.consequences import keep_evidence, show
from hora.flow.interview.draft import Draft, earlier_spec, require_open
from hora.flow.person import Person, Shown, Verdict
from hora.flow.standing import Standing, is_released
from hora.records.approvals import REMOVED, Approvals
from hora.records.store import Store
from hora.spec.model import Place, Section
from hora.spec.resolve import versions


def unapproved(draft: Draft) -> list[Section]:
    """Deleting an approved section is a change too."""
    approved, written = Approvals(draft.store, draft.version).digests(), draft.spec.written
    gone = [key for key in approved if not draft.section(key)]
    return [
        *(section for section in written if approved.get(section.key) != section.digest),
        *(Section(key, key, "", REMOVED, "other", Place(draft.main, 1)) for key in gone),
    ]


def _around(draft: Draft, section: Section) -> tuple[Draft | None, Draft | None]:
    """The spec as it was approved, without this edit and with it."""
    store, texts = draft.store, Approvals(draft.store, draft.version).texts()
    first = versions(store.root)[0] == draft.version
    if first and not texts.get(section.key) and not store.path(f"tasks/{draft.version}/_plan.md").exists():
        return None, None  # It replaces nothing, and nothing is built.
    undo = {each.key: texts.get(each.key, "") for each in unapproved(draft)}
    try:
        return draft.changed(undo), draft.changed({key: text for key, text in undo.items() if key != section.key})
    except HoraError:
        return draft, draft  # A linked file's title is the section's heading, so it cannot be put back alone.


class Edits:
    """Shows unapproved sections. Working out what one costs means reading the whole spec twice. But a new feature
    replaces nothing and reopens only the sweep, so that is worked out once for them all."""

    def __init__(self, store: Store, version: str) -> None:
        self._store, self._version = store, version
        self._of_new_feature: tuple[str, ...] | None = None

    @cached_property
    def _known(self) -> set[str]:
        earlier = earlier_spec(self._store, self._version)
        planned = (f"#{path.stem}" for path in self._store.path(f"tasks/{self._version}").glob("*.md"))
        inherited = (section.key for section in earlier.sections) if earlier else ()
        return {key.casefold() for key in (*Approvals(self._store, self._version).texts(), *planned, *inherited)}

    def show(self, draft: Draft, section: Section) -> Shown:
        new = section.kind == "feature" and section.key.casefold() not in self._known
        if new and self._of_new_feature is not None:
            return replace(show("", section, section.text, None, None), reopens=self._of_new_feature)
        shown = show("", section, section.text, *_around(draft, section))
        if new:
            self._of_new_feature = shown.reopens
        return shown


def record_edit(draft: Draft, section: Section, verdict: Verdict, by: str, how: str) -> None:
    require_open(draft.store, draft.version)
    if verdict.action == "wording":
        before, after = _around(draft, section)
        if before and after:
            keep_evidence(before, after, by)
    Approvals(draft.store, draft.version).add(section.key, section.title, section.digest, by, how, section.text)


def approve_edits(store: Store, version: str, person: Person) -> int:
    """Asks about each unapproved section, and returns how many were approved. Raises if any is left."""
    draft, approved, passed = Draft(store, version), 0, set[str]()
    edits = Edits(store, version)
    while section := next((each for each in unapproved(draft) if each.key not in passed), None):
        require_open(store, version)
        verdict = person.judge(edits.show(draft, section))
        if verdict.action == "edit":
            Draft(store, version).changed({section.key: plain(verdict.text).strip()}).save()
            draft = Draft(store, version)
        elif verdict.action in ("approve", "wording"):
            record_edit(draft, section, verdict, person.name, person.how)
            approved += 1
        else:
            passed.add(section.key)
    if left := unapproved(Draft(store, version)):
        titles = ", ".join(section.title or "the opening" for section in left[:10])
        raise NeedsPerson(f"These sections of the spec are not approved: {titles}. Run `hora spec approve`.")
    if approved and store.repo.exists:
        store.commit(f"Approve the spec of {version}", f"specs/{version}")
    return approved


def approve_spec(standing: Standing, person: Person) -> int:
    require_frozen(standing.store)
    return approve_edits(standing.store, standing.version, person)


def require_frozen(store: Store) -> None:
    """Every later version is a diff against a released one, so that must stay as it was approved."""
    for version in versions(store.root):
        if not is_released(store, version) or not Approvals(store, version).digests():
            continue
        if changed := unapproved(Draft(store, version)):
            raise HoraError(
                f"{version} is released, so its spec is frozen, but these sections have changed: "
                f"{', '.join(section.title or 'the opening' for section in changed[:10])}. "
                f"Restore specs/{version}/ with git, and put the change in a later version."
            )
