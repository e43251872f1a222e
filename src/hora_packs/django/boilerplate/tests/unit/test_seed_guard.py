import pytest
from django.core.management import CommandError, call_command


def test_the_seed_is_refused_with_production_settings(monkeypatch):
    monkeypatch.delenv("CHEAP_PASSWORD_HASHES")
    with pytest.raises(CommandError, match="published passwords"):
        call_command("seed")
