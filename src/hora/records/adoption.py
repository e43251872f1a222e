"""`.hora/repositories.json`: where each repository can be fetched. `.hora/adoption.json`: how far adoption is."""

from dataclasses import asdict, dataclass, field

from hora.records.store import Store

_REMOTES, _ADOPTION = "repositories.json", "adoption.json"


def remotes(store: Store) -> dict[str, str]:
    """The address for each repository's folder."""
    with store.parsing(_REMOTES) as kept:
        return {folder: str(url) for folder, url in (kept or {}).items()}


def save_remotes(store: Store, urls: dict[str, str]) -> None:
    store.write_json(_REMOTES, dict(sorted(urls.items())))


@dataclass
class Adoption:
    trunks: dict[str, str] = field(default_factory=dict)  # For each adopted folder, the branch that it came on.
    drafts: int = 0  # How many drafts of the handbook a model has handed in.
    heard: str = ""  # The last question whose answer has gone to the model.
    approved: str = ""  # The question in which a person approved the handbook.

    @property
    def pending(self) -> bool:
        return bool(self.trunks) and not self.approved

    @classmethod
    def read(cls, store: Store) -> "Adoption":
        with store.parsing(_ADOPTION) as kept:
            return cls(**kept or {})

    def save(self, store: Store) -> None:
        store.write_json(_ADOPTION, asdict(self))
