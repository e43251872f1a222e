"""A spec that comes to name PostgreSQL after work has landed."""

import asyncio

import pytest
from fixture.project import HANDBOOK, SPEC

from hora.flow import preflight
from hora.flow.measuring import release_data
from hora.flow.run import Product

MIDDLEWARE = "\n## Middleware\n<!-- section: middleware -->\n\n| Middleware | Use |\n|---|---|\n| PostgreSQL | All |\n"


def switched(project):
    project.write({HANDBOOK: ('kind = "backend"', 'kind = "backend"\ndatabases = ["pack:postgresql"]')})
    project.write({SPEC: (project.root / SPEC).read_text() + MIDDLEWARE})
    return project


@pytest.mark.full
def test_the_release_s_data_is_made_again_on_the_new_database(at):
    standing = switched(at("done")).standing
    product = Product(standing, preflight.origins_of(standing), standing.store.cache / "gates", 1)
    assert (asyncio.run(release_data(product, product.tips())) / "dump.sql").exists()


def test_doctor_looks_for_the_server(at):
    assert "PostgreSQL" in [probe.name for probe in preflight.probe_everything(switched(at("new")).root, "replay")]
