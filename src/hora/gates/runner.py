"""The process in which gates run, so that their services, tests, browser and probes share one sandbox.

It reads a pickled job from the engine and prints its verdicts as JSON. Nothing pickled travels back, because
the code under test runs beside it.
"""

import json
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path

from hora.gates.site import Gate, Site
from hora.gates.verdict import Fault, Scope, Verdict
from hora.stack import processes
from hora.stack.databases import Named

# A gate, as `module` or `module.function`, and the repository that it looks at. Naming gates lets a job
# import only what it runs.
Check = tuple[str, str]


@dataclass(frozen=True)
class Job:
    scope: Scope
    bench: Path
    checks: tuple[Check, ...]
    browser: str
    server: Named | None = None


def _gate(name: str) -> Gate:
    gate: Gate = getattr(import_module(f"hora.gates.{name.partition('.')[0]}"), name.rpartition(".")[2])
    return gate


def _judge(site: Site, gate: Gate, check: Check) -> Verdict:
    name, repository = check
    verdict, started = Verdict(name, repository), time.monotonic()
    try:
        verdict.evidence = gate(site, site.checkouts[repository])
    except (Fault, processes.CommandFailed) as fault:
        verdict.fault = str(fault).replace(f"{site.checkouts[repository].path}/", "")
        verdict.environment = getattr(fault, "code", None) == 127  # The shell's "command not found".
    except OSError as error:
        verdict.fault, verdict.environment = str(error), True
    verdict.seconds = round(time.monotonic() - started, 2)
    return verdict


def run_job(job: Job) -> list[Verdict]:
    gates = [_gate(name) for name, _ in job.checks]
    # An adopted project's commands were not written to run side by side in one folder.
    at_once = 1 if any(origin.adopted for origin in job.scope.origins.values()) else 3
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        closing(Site(job.scope, job.bench, Path(scratch), job.browser, job.server)) as site,
        ThreadPoolExecutor(at_once) as pool,
    ):
        verdicts = list(pool.map(partial(_judge, site), gates, job.checks))
    for verdict in verdicts:
        verdict.facts = {kind: fact for (kind, name), fact in site.facts.items() if name == verdict.repository}
    return verdicts


def regenerate(site: Site, checkout: processes.Checkout) -> str:
    if "regenerate" in checkout.origin.commands:
        processes.run(checkout, "regenerate", site.no_data())
    return ""


def _stop(*_: object) -> None:
    processes.end_all()
    os._exit(1)


def _serve_engine() -> None:
    job = pickle.load(sys.stdin.buffer)
    # The pipe closes when the engine dies, however it dies.
    threading.Thread(target=lambda: _stop(os.read(0, 1)), daemon=True).start()
    print(json.dumps([asdict(verdict) for verdict in run_job(job)]), flush=True)
    os._exit(0)


def _serve_worker(path: Path) -> None:
    """The worker's own check: the same gates on its own bench. It is advice, and is never evidence."""
    job: Job = pickle.loads(path.read_bytes())
    if (report := job.bench / "report.json").exists():
        breaks = tuple(json.loads(report.read_bytes()).get("breaks", ()))
        job = replace(job, scope=replace(job.scope, breaks=breaks))
    verdicts = run_job(replace(job, checks=tuple({("runner.regenerate", name) for _, name in job.checks})))
    verdicts += run_job(job)
    for fault in dict.fromkeys(verdict.fault for verdict in verdicts if verdict.fault):
        print(f"FAIL {fault}\n")
    for verdict in (verdict for verdict in verdicts if verdict.evidence):
        print(f"ok   {verdict.repository}: {verdict.evidence}")
    if (job.bench / "output/screenshots").exists():
        print(f"Screenshots: {job.bench / 'output/screenshots'}")
    sys.exit(any(verdict.fault for verdict in verdicts))


def main() -> None:
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, _stop)
    _serve_worker(Path(sys.argv[1])) if sys.argv[1:] else _serve_engine()
