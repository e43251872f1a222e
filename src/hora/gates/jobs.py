"""Background work runs outside the request: its test fails while no worker runs, and passes once one does."""

from hora.base.text import count
from hora.gates.site import Site
from hora.gates.suites import Results, run_suite, untested
from hora.gates.verdict import refuse
from hora.stack.processes import Checkout


def _run(site: Site, backend: Checkout, *, worker: bool) -> Results:
    jobs = site.own.feature.jobs
    found = run_suite(site, backend, "live_test", only=[job.id for job in jobs], worker=worker)
    if missing := untested(jobs, found.cases, "live test"):
        refuse([*missing, *found.failures()])
    return found


def jobs_wait(site: Site, backend: Checkout) -> str:
    found = _run(site, backend, worker=False)
    refuse(
        f"With no worker running, a test of {job.id} must fail on an assertion. Either the test does not observe "
        "the job, or the work is done inside the request.\n" + "\n".join(map(str, found.of(job.id)))
        for job in site.own.feature.jobs
        if not any(case.outcome == "failed on an assertion" for case in found.of(job.id))
    )
    return "the work waits while no worker runs"


def jobs_run(site: Site, backend: Checkout) -> str:
    refuse(_run(site, backend, worker=True).failures())
    return f"{count(len(site.own.feature.jobs), 'job')} done by the live worker"
