"""Django's command line."""

import os
import sys

from django.core.management import execute_from_command_line

from app.core.environment import allow_no_database

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "app.settings"
    if sys.argv[1:2] == ["makemigrations"]:
        allow_no_database()
    execute_from_command_line()
