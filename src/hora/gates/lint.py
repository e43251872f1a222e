"""The stack's linters pass."""

from hora.gates.site import Site
from hora.stack import processes
from hora.stack.processes import Checkout


def lint(site: Site, checkout: Checkout) -> str:
    if "lint" not in checkout.origin.commands:
        return "a linter is absent"
    processes.run(checkout, "lint", site.env)
    return "lint is clean"
