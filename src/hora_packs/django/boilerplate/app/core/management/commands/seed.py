import os
from collections import defaultdict
from graphlib import TopologicalSorter
from types import ModuleType
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import transaction

from app.core.discovery import feature_modules, feature_names
from app.core.models import LoadedSeed


def ordered_seeds() -> list[ModuleType]:
    seeds: dict[str, list[ModuleType]] = defaultdict(list)
    order: TopologicalSorter[str] = TopologicalSorter()
    for module in feature_modules("seed"):
        feature = module.__name__.split(".")[2]
        after = getattr(module, "AFTER", ())
        if unknown := sorted(set(after) - set(feature_names())):
            raise CommandError(
                f"AFTER in {module.__name__} names {unknown}, which app/features/ does not hold."
            )
        seeds[feature].append(module)
        order.add(feature, *after)
    return [module for feature in order.static_order() for module in seeds[feature]]


class Command(BaseCommand):
    help = "Loads each feature's demo data once, after that of the features in its AFTER."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if os.environ.get("CHEAP_PASSWORD_HASHES") != "1":
            raise CommandError(
                "The seed is demo data with published passwords. Outside production, set CHEAP_PASSWORD_HASHES=1."
            )
        with transaction.atomic():
            for module in ordered_seeds():
                _, is_new = LoadedSeed.objects.get_or_create(name=module.__name__)
                if is_new:
                    module.seed()
