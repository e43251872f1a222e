from tools.fixtures import refusal


def test_the_seed_is_refused_with_production_settings():
    assert "published passwords" in refusal(["manage.py", "seed"], without=["CHEAP_PASSWORD_HASHES"])


def test_the_server_does_not_choose_a_database_by_itself():
    assert "Set DATABASE_URL" in refusal(["-c", "import app.wsgi"], without=["DATABASE_URL", "HORA_DATA"])
