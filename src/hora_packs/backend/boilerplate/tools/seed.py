"""Load each feature's seed data once, after that of the features in its `AFTER`."""

from app.core.db import transaction
from app.core.discovery import load
from app.core.models_seeds import LoadedSeed
from app.core.seeds import ordered_seeds


def seed() -> None:
    load("models", "jobs")  # A seed may call a service that queues a job.
    modules = ordered_seeds()
    with transaction() as db:
        for module in modules:
            if db.get(LoadedSeed, module.__name__) is None:
                module.seed(db)
                db.add(LoadedSeed(name=module.__name__))
                db.flush()


if __name__ == "__main__":
    seed()
