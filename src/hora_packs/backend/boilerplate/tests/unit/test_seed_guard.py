from dataclasses import replace

import pytest

from app.core.settings import settings
from tools.seed import seed


def test_the_seed_is_refused_with_production_settings(monkeypatch):
    monkeypatch.setattr("tools.seed.settings", lambda: replace(settings(), cheap_password_hashes=False))
    with pytest.raises(SystemExit, match="published passwords"):
        seed()
