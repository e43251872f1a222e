"""Finds the parts of features, so that no file has to list them."""

import importlib
import pkgutil
from pathlib import Path
from types import ModuleType

FEATURES = Path(__file__).resolve().parents[1] / "features"


def feature_modules(part: str) -> list[ModuleType]:
    """Import every feature's `<part>.py` and `<part>_<topic>.py`, in order of name."""
    return [
        importlib.import_module(f"app.features.{folder.name}.{module.name}")
        for folder in sorted(FEATURES.iterdir())
        if folder.is_dir() and folder.name != "__pycache__"
        for module in pkgutil.iter_modules([str(folder)])
        if module.name == part or module.name.startswith(f"{part}_")
    ]


def load_models() -> None:
    importlib.import_module("app.core.models")
    feature_modules("models")
