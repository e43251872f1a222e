from typing import Any

from django.core.management import BaseCommand
from django.db import transaction

from app.core.models import LoadedSeed
from app.core.seeds import ordered_seeds


class Command(BaseCommand):
    help = "Loads each feature's demo data once, after that of the features in its AFTER."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        modules = ordered_seeds()
        with transaction.atomic():
            for module in modules:
                _, is_new = LoadedSeed.objects.get_or_create(name=module.__name__)
                if is_new:
                    module.seed()
