"""Django's settings. Each default is safe in production; README.md lists the variables."""

import os

import dj_database_url

from app.core.discovery import feature_names
from app.core.environment import ROOT, data_folder

BASE_DIR = ROOT

INSTALLED_APPS = ["app.core", *(f"app.features.{name}" for name in feature_names())]
MIDDLEWARE = ["django.middleware.security.SecurityMiddleware", "django.middleware.common.CommonMiddleware"]
ROOT_URLCONF = "app.urls"
APPEND_SLASH = False
ALLOWED_HOSTS = os.environ.get("ALLOWED_HOSTS", "127.0.0.1,localhost").split(",")
SECRET_KEY = os.environ.get("SECRET_KEY", "")  # Nothing is signed yet. Django refuses to sign without one.
COOKIE_SECURE = os.environ.get("COOKIE_SECURE") != "0"
COOKIE_SAMESITE = "Strict"

TIME_ZONE = os.environ.get("TIME_ZONE", "UTC")
USE_I18N = False

if _url := os.environ.get("DATABASE_URL"):
    _database = dict(dj_database_url.parse(_url))
else:
    _data = data_folder()
    _data.mkdir(parents=True, exist_ok=True)
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": _data / "app.db"}
if _database["ENGINE"] == "django.db.backends.sqlite3":
    # A reader that turns into a writer fails at once if another has written. So transactions lock first.
    _options = {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": "PRAGMA journal_mode = WAL"}
    _database = {**_database, "OPTIONS": _options}
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

PASSWORD_HASHERS = [
    "app.core.passwords.CheapHasher"
    if os.environ.get("CHEAP_PASSWORD_HASHES") == "1"
    else "django.contrib.auth.hashers.Argon2PasswordHasher"
]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {
            "class": "app.core.logs.Discreet",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"app": {"level": "INFO"}, "django": {"handlers": []}, "waitress.queue": {"level": "ERROR"}},
}
