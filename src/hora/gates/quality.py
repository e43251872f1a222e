"""What the optional `imports` and `coverage` commands measure. These gates only gather; the flow judges."""

import json
from contextlib import ExitStack
from pathlib import PurePosixPath
from xml.etree import ElementTree

from hora.gates.site import Site
from hora.gates.verdict import Fault
from hora.stack import processes
from hora.stack.processes import Checkout


def _produce(checkout: Checkout, command: str, env: dict[str, str]) -> bytes:
    report, process = processes.produce(checkout, command, env)
    if process.code:
        raise process.failure(f"exited with {process.code}")
    return report


def imports(site: Site, checkout: Checkout) -> str:
    try:
        graph = json.loads(_produce(checkout, "imports", dict(site.env)))
    except ValueError as error:
        raise Fault(f"What `imports` wrote is not JSON: {error}") from None
    if not isinstance(graph, dict) or not all(
        isinstance(each, list) and all(isinstance(name, str) for name in each) for each in graph.values()
    ):
        raise Fault("What `imports` wrote does not map each file to a list of files.")
    site.facts["imports", checkout.name] = graph
    return ""


def read_coverage(report: bytes, checkout: Checkout) -> dict[str, tuple[int, int]]:
    """For each file of a Cobertura report: the lines that ran, and the lines that could."""
    ran: dict[str, dict[str, bool]] = {}
    try:
        root = ElementTree.fromstring(report)
        sources = [checkout.path, *(checkout.path / (source.text or "").strip() for source in root.iter("source"))]
        for unit in root.iter("class"):  # A file may be listed once for each of its classes.
            paths = (source / unit.attrib["filename"] for source in sources)
            path = next((each for each in paths if each.is_file() and each.is_relative_to(checkout.path)), None)
            if path:
                lines = ran.setdefault(str(PurePosixPath(path.relative_to(checkout.path))), {})
                for line in unit.iterfind("lines/line"):
                    number = line.attrib["number"]
                    lines[number] = lines.get(number, False) or int(line.attrib["hits"]) > 0
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise Fault(f"What `coverage` wrote is not Cobertura XML: {error!r}") from None
    if not any(ran.values()):
        raise Fault("What `coverage` wrote names no line of the repository's files.")
    return {path: (sum(lines.values()), len(lines)) for path, lines in ran.items()}


def coverage(site: Site, checkout: Checkout) -> str:
    """In the surroundings of `test`."""
    with ExitStack() as stack:
        env = stack.enter_context(site.stub()).env if checkout.origin.kind == "frontend" else site.empty_data()
        report = _produce(checkout, "coverage", dict(env))
    site.facts["coverage", checkout.name] = read_coverage(report, checkout)
    return ""
