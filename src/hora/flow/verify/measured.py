"""The gaps that running the release branches shows."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from hora.base.errors import CheckFailed, NeedsPerson
from hora.flow.cycles import import_graph, standing_cycles
from hora.flow.lane import Landed
from hora.flow.measuring import import_checks, whole_checks
from hora.flow.run import Product
from hora.flow.standing import tasks_of
from hora.flow.verify.gap import Gap, waivable
from hora.gates.scan import read_results
from hora.gates.verdict import Fault, Scope, Verdict
from hora.records.hotfixes import hotfixes
from hora.repos.bench import Bench
from hora.stack.processes import Checkout


async def _stale(product: Product, bench: Bench, scope: Scope, name: str, tip: str) -> list[Gap]:
    if not (origin := product.origins[name]).paths.get("generated"):
        return []
    try:
        changes = product.repos[name].changes(tip, await product.lab.regenerate(bench, name, scope))
    except Fault as fault:
        return [Gap(str(fault))]
    stale = (path for path in changes if origin.holds(path, "generated"))
    return [Gap(f"The generated file {name}/{path} is stale. Run the handbook's `regenerate`.") for path in stale]


async def _audit(product: Product, bench: Bench, name: str) -> tuple[list[Gap], list[str]]:
    """It needs the network, so it runs before any of the product's code has."""
    out = bench.path / f"{name}.audit.sarif"
    try:
        await product.lab.command(bench, name, "audit", "install", {"HORA_OUT": str(out)})
        found = read_results(
            out.read_bytes() if out.exists() else b"", Checkout(name, bench.path / name, product.origins[name])
        )
    except Fault as fault:
        return [waivable(f"The dependencies of {name} could not be audited. {fault}", "audit", name)], []
    evidence = [] if found else [f"{name}: no dependency has a known blocking vulnerability"]
    return [Gap(result["text"], result["id"]) for result in found], evidence


def _gaps(verdict: Verdict) -> list[Gap]:
    if verdict.gate == "scan" and "scanned" in verdict.facts:
        return [Gap(result["text"], result["id"]) for result in verdict.facts["scanned"]]
    return [Gap(f"{verdict.repository}: {verdict.fault}")] if verdict.fault else []


async def measured_gaps(product: Product, tips: Mapping[str, str], *, audit: bool) -> tuple[list[Gap], list[str]]:
    """Also returns the evidence of what passed."""
    scope = replace(Landed.now(product), tips=dict(tips)).scope(product)
    try:
        async with product.lab.bench(tips) as bench:
            audits = await asyncio.gather(*(_audit(product, bench, name) for name in tips if audit))
            stale = [gap for name, tip in tips.items() for gap in await _stale(product, bench, scope, name, tip)]
            product.lab.reset(bench, tips)
            checks = [*whole_checks(product.origins), *import_checks(product.origins)]
            verdicts = await product.lab.measure(bench, scope, checks)
    except NeedsPerson as error:
        raise CheckFailed(f"Nothing is verified, because the gates could not run.\n{error}") from None
    gaps = [*stale, *(gap for verdict in verdicts for gap in _gaps(verdict)), *(g for each, _ in audits for g in each)]
    tasks = [*tasks_of(product.standing), *hotfixes(product.store, "landed")]
    for name in tips:
        cycles = standing_cycles(tasks, name, import_graph(verdicts, name) or {})
        gaps += [Gap(text, key) for key, text in cycles.items()]
    passed = sorted((verdict for verdict in verdicts if verdict.evidence), key=lambda verdict: verdict.repository)
    return gaps, [*(f"{v.repository}: {v.evidence}" for v in passed), *(line for _, each in audits for line in each)]
