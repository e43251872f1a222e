"""Finds the features' demo data."""

import os
from collections import defaultdict
from graphlib import TopologicalSorter
from types import ModuleType

from app.core.discovery import feature_modules, feature_names


def ordered_seeds() -> list[ModuleType]:
    """Each feature's, after those of the features in its `AFTER`."""
    if os.environ.get("CHEAP_PASSWORD_HASHES") != "1":
        raise SystemExit(
            "The seed is demo data with published passwords. Outside production, set CHEAP_PASSWORD_HASHES=1."
        )
    seeds: dict[str, list[ModuleType]] = defaultdict(list)
    order: TopologicalSorter[str] = TopologicalSorter()
    for module in feature_modules("seed"):
        feature = module.__name__.split(".")[2]
        after = getattr(module, "AFTER", ())
        if unknown := sorted(set(after) - set(feature_names())):
            raise SystemExit(
                f"AFTER in {module.__name__} names {unknown}, which app/features/ does not hold."
            )
        seeds[feature].append(module)
        order.add(feature, *after)
    return [module for feature in order.static_order() for module in seeds[feature]]
