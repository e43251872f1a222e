"""Nothing is built from text that a person has not approved."""

from hora.base.errors import NeedsPerson
from hora.flow.person import Person
from hora.flow.standing import Standing
from hora.records.approvals import Approvals


def approve_spec(standing: Standing, person: Person) -> int:
    """Asks about each unapproved section, and returns how many were approved. Raises if any is left."""
    store, approvals, approved = standing.store, Approvals(standing.store, standing.version), 0
    for section in standing.unapproved():
        if person.approve(section):
            approvals.add(section.key, section.title, section.digest, person.name, person.how)
            approved += 1
    if left := standing.unapproved():
        titles = ", ".join(section.title or "the opening" for section in left[:10])
        raise NeedsPerson(f"These sections of the spec are not approved: {titles}. Run `hora spec approve`.")
    if approved and store.repo.exists:
        store.commit(f"Approve the spec of {standing.version}", f"specs/{standing.version}")
    return approved
