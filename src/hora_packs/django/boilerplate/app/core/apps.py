from django.apps import AppConfig

from app.core.discovery import load


class CoreConfig(AppConfig):
    name = "app.core"
    label = "app_core"  # Leaves the plain name to features.

    def ready(self) -> None:
        load("jobs")
