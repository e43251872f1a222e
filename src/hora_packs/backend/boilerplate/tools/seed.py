"""Load each feature's seed data once, after that of the features in its `AFTER`."""

from collections import defaultdict
from graphlib import TopologicalSorter
from types import ModuleType

from app.core.db import transaction
from app.core.discovery import FEATURES, feature_modules, load_models
from app.core.models import LoadedSeed
from app.core.settings import settings


def ordered_seeds() -> list[ModuleType]:
    seeds: dict[str, list[ModuleType]] = defaultdict(list)
    order: TopologicalSorter[str] = TopologicalSorter()
    for module in feature_modules("seed"):
        feature = module.__name__.split(".")[2]
        after = getattr(module, "AFTER", ())
        if unknown := [name for name in after if not (FEATURES / name).is_dir()]:
            raise SystemExit(
                f"AFTER in {module.__name__} names {unknown}, which app/features/ does not hold."
            )
        seeds[feature].append(module)
        order.add(feature, *after)
    return [module for feature in order.static_order() for module in seeds[feature]]


def seed() -> None:
    if not settings().cheap_password_hashes:
        raise SystemExit(
            "The seed is demo data with published passwords. Outside production, set CHEAP_PASSWORD_HASHES=1."
        )
    feature_modules("jobs")  # A seed may call a service that queues one.
    load_models()
    with transaction() as db:
        for module in ordered_seeds():
            if db.get(LoadedSeed, module.__name__) is None:
                module.seed(db)
                db.add(LoadedSeed(name=module.__name__))
                db.flush()


if __name__ == "__main__":
    seed()
