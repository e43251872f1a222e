"""Finds the features and their parts, so that no file has to list them."""

import importlib
import pkgutil
from pathlib import Path
from types import ModuleType

FEATURES = Path(__file__).resolve().parents[1] / "features"


def feature_names() -> list[str]:
    """A folder that holds only caches, as a change of branch leaves behind, is no feature."""
    return sorted(
        folder.name for folder in FEATURES.iterdir() if folder.is_dir() and any(folder.rglob("*.py"))
    )


def _parts(package: str, part: str) -> list[ModuleType]:
    return [
        importlib.import_module(f"app.{package}.{module.name}")
        for module in pkgutil.iter_modules([str(FEATURES.parent.joinpath(*package.split(".")))])
        if module.name == part or module.name.startswith(f"{part}_")
    ]


def feature_modules(part: str) -> list[ModuleType]:
    """Import every feature's `<part>.py` and `<part>_<topic>.py`, in order of name."""
    return [module for name in feature_names() for module in _parts(f"features.{name}", part)]


def load(*parts: str) -> None:
    """Import these parts of the core and of every feature, which registers their tables or jobs."""
    for part in parts:
        _parts("core", part)
        feature_modules(part)
