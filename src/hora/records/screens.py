"""Where a feature's screen designs and screenshots are kept."""

from pathlib import Path

from hora.records.store import Store


def design_record(version: str, feature: str, repository: str) -> str:
    return f"designs/{version}/{feature}.{repository}.md"


def screenshots_of(store: Store, version: str, feature: str) -> Path:
    """It holds a folder for each frontend."""
    return store.cache / "screenshots" / version / feature
