"""The demo's recorded work, through the real Claude client, the sandbox and the live gates."""

import asyncio
import sys
from pathlib import Path

import pytest
from clients.isolation import Isolation
from clients.recorded_build import FEATURE
from fixture.project import Project

from hora.flow import demo, preflight
from hora.flow.conductor import Options, conduct
from hora.flow.person import Absent
from hora.flow.run import Product
from hora.repos.bench import Bench
from hora.stack.browser import find_browser


async def furnish_the_workers_bench(project):
    standing = project.standing
    product = Product(standing, preflight.origins_of(standing), standing.store.cache / "gates", 1)
    bench = Bench(standing.store.cache / "workers/1")
    product.lab.reset(bench, product.tips())
    await product.lab.install(bench, product.tips())


@pytest.mark.full
def test_a_feature_is_accepted_through_the_real_client(tmp_path):
    isolation, project = Isolation(tmp_path), Project(tmp_path / "demo")
    # Installs need the network, so the one bench for gates and the one for workers are made out here, with no client.
    demo.prepare(project.root)
    project.write({".hora/settings.toml": 'agent = "replay"\nworkers = 1\ngates = 1\n'})
    for phase in ("spec", "setup"):
        conduct(project.root, Options(agent="replay"), [phase], Absent(), lambda _: None)
    asyncio.run(furnish_the_workers_bench(project))

    command = [sys.executable, "-m", "clients.recorded_build", project.root]
    browsers = next((path for path in Path(find_browser()).parents if path.name == "ms-playwright"), None)
    variables = {"PLAYWRIGHT_BROWSERS_PATH": browsers and str(browsers)}
    done = isolation.run(command, {}, variables=variables, timeout=1200)

    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    assert project.accepted() == [FEATURE]
    calls = project.task(FEATURE).calls()
    assert {call.text for call in calls} == {path.name for path in (demo.RECORDING / FEATURE).iterdir()}
    assert all(call["agent"] == "claude" and float(call["dollars"]) > 0 for call in calls)
