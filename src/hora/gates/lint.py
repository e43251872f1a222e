"""The stack's linters pass."""

from hora.gates.site import Site
from hora.stack import processes
from hora.stack.processes import Checkout


def lint(site: Site, checkout: Checkout) -> str:
    processes.run(checkout, "lint", site.env)
    return "lint is clean"
