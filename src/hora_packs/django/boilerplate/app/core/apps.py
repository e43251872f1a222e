from django.apps import AppConfig

from app.core.discovery import feature_modules


class CoreConfig(AppConfig):
    name = "app.core"
    label = "app_core"  # Leaves the plain name to features.

    def ready(self) -> None:
        feature_modules("jobs")
