"""Migrations apply to an empty database and on top of the release branch's, and the seed loads."""

import shutil

from hora.gates.site import Site
from hora.gates.verdict import Fault
from hora.stack import processes
from hora.stack.processes import Checkout


def migrations(site: Site, backend: Checkout) -> str:
    shutil.copytree(site.seeded(backend), site.output / "data", dirs_exist_ok=True)
    if "migrate" not in backend.origin.commands:
        return "migrations are absent"
    seeds = "seed" in backend.origin.commands
    if site.scope.release_data is None:
        return f"migrations {'and seed ' if seeds else ''}apply to an empty database"
    try:
        processes.run(backend, "migrate", site.copy_data(site.scope.release_data))
    except processes.CommandFailed as error:
        raise Fault(f"On the release branch's seeded database, {error}") from None
    return f"migrations apply to an empty database and to the release's{', and the seed loads' if seeds else ''}"
