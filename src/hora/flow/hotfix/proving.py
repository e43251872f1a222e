"""The measurements that a hotfix lands on."""

from dataclasses import replace

from hora.base.text import one_line
from hora.flow.accept import old_faults, tests_that_ran
from hora.flow.cycles import judge_cycles
from hora.flow.hotfix.released import HotfixLane
from hora.flow.hotfix.steps import REPRODUCE, step_of
from hora.flow.measuring import faults_of, measure_whole, note_scanned, release_data
from hora.flow.rights import frozen_files
from hora.flow.run import SendBack
from hora.flow.verify.silenced import silenced
from hora.records.task import unpack_commits


def note_tests(lane: HotfixLane, *, all_are_writers: bool) -> None:
    """Which files make up the test: all that was there before the fix, and what a test writer has added since."""
    name = lane.hotfix.listed("repositories")[-1]
    origin, frozen = lane.run.origins[name], frozen_files(lane, name)
    changed = lane.changed(name, lane.base(name))
    writers = (path for path in changed if path in frozen or origin.holds(path, "acceptance", "runner"))
    lane.hotfix.note("tests", changed if all_are_writers else list(writers))


async def see_fail(lane: HotfixLane) -> None:
    """The test, as it now is, against the trunk as it was. A ruling may have changed it since it was written."""
    run, hotfix, tick = lane.run, lane.hotfix, lane.hotfix.tick("2")
    note_tests(lane, all_are_writers=False)
    if tick["seen to fail"] == lane.tests_digest():
        return
    name, started = hotfix.listed("repositories")[-1], unpack_commits(hotfix.about["from"])
    step, repo = step_of(hotfix, REPRODUCE, name), run.repos[name]
    commits = {each: run.repos[each].resolve(f"{started[each]}^{{commit}}") for each in lane.commits_for(step)}
    tree = repo.take(commits[name], lane.head(name), hotfix.listed("tests"))
    commits[name] = repo.commit(tree, [commits[name]], "The trunk, with the hotfix's test\n")
    async with run.lab.bench(commits) as bench:
        verdicts = await run.lab.measure(bench, lane.scope(step, commits), [("reproduction.reproduces", name)])
    if faults := faults_of(verdicts):
        raise SendBack(
            3,
            "The hotfix's test was changed, and no longer shows the bug on the trunk. Have it put right with a "
            f"`test-change` need.\n{faults}",
            repository=name,
        )
    tick.update(True, **{"seen to fail": lane.tests_digest()}, tests="\n".join(verdicts[0].facts["reproducing"]))
    hotfix.save()


async def run_suites(lane: HotfixLane) -> tuple[str, dict[str, str]]:
    """Every measured gate of checkpoint 18, on the merges that would land. Returns the evidence and its fields."""
    run, landed, heads = lane.run, lane.landed, lane.heads()
    assert landed, "a lane catches up before its gates run"
    for name, head in heads.items():
        if found := [gap.text for gap in silenced(run, name, (landed.tips[name], head), head)]:
            raise SendBack(3, "\n".join(["A hotfix may not silence a checker.", *found]), repository=name)
    message, new = lane.message(f"Hotfix {lane.hotfix.number}: {one_line(lane.feature.title, 60)}"), dict(landed.tips)
    merges: dict[str, str] = {}  # By head, since two of the spec's repositories may be one in git.
    for name, head in heads.items():
        if head != (tip := landed.tips[name]):
            repo = run.repos[name]
            new[name] = merges.setdefault(head, repo.commit(repo.tree(head), [tip, head], message))
    scope = replace(lane.whole_scope(landed), release_data=await release_data(run, landed.tips))
    async with run.lab.bench(new) as bench:
        verdicts = await measure_whole(run, bench, scope, new)
    verdicts += await judge_cycles(lane, scope, verdicts, landed.tips)
    note_scanned(lane, verdicts)
    if faults := faults_of(verdicts):
        name = next(verdict.repository for verdict in verdicts if verdict.fault)
        raise SendBack(3, f"The released version's gates fail with the fix.\n{faults}", repository=name)
    fields = {"basis": "measured"}
    for name, ran in tests_that_ran(verdicts).items():
        facts = {"old": landed.tips[name], "head": heads[name], "new": new[name]}
        facts["added"] = "\n".join(sorted(set(ran) - set(landed.tests[name])))
        facts["retired"] = "\n".join(sorted(set(landed.tests[name]) - set(ran)))
        facts["mended"] = "\n".join(sorted(set(landed.baseline[name]) - set(old_faults(verdicts).get(name, ()))))
        fields |= {f"{key} {name}".lower(): value for key, value in facts.items()}
    said = {name: ", ".join(v.evidence for v in verdicts if v.repository == name and v.evidence) for name in new}
    return "; ".join(f"{name}: {text}" for name, text in said.items()), fields
