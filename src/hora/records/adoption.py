"""`.hora/repositories.json`: where each repository can be fetched. `.hora/adoption.json`: how far adoption is."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from hora.base.errors import HoraError
from hora.records.store import Store

_REMOTES, _ADOPTION = "repositories.json", "adoption.json"


def _damaged(name: str, error: Exception) -> HoraError:
    return HoraError(f".hora/{name} is damaged ({error}). Restore it with git.")


def _write(store: Store, name: str, value: Any) -> None:
    store.write(name, json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False) + "\n")


def remotes(store: Store) -> dict[str, str]:
    """The address for each repository's folder."""
    try:
        return {folder: str(url) for folder, url in json.loads(store.read(_REMOTES) or "{}").items()}
    except (ValueError, AttributeError) as error:
        raise _damaged(_REMOTES, error) from None


def save_remotes(store: Store, urls: dict[str, str]) -> None:
    _write(store, _REMOTES, urls)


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
        try:
            return cls(**json.loads(store.read(_ADOPTION) or "{}"))
        except (ValueError, TypeError) as error:
            raise _damaged(_ADOPTION, error) from None

    def save(self, store: Store) -> None:
        _write(store, _ADOPTION, asdict(self))
