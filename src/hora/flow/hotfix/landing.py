"""Landing a hotfix on the trunks. The record of step 5 holds each old and new commit before any branch moves."""

from hora.base.text import digest
from hora.flow.hosting import hand_over, merged_on_host
from hora.flow.hotfix.released import HotfixLane
from hora.flow.standing import SWEEP
from hora.flow.trunks import is_protected, trunk_of
from hora.records.task import pack_commits
from hora.repos.branches import advance, drop_if_merged, require_clean


def _commits(lane: HotfixLane, kind: str) -> dict[str, str]:
    return {name: lane.hotfix.tick("5")[f"{kind} {name}".lower()] for name in lane.run.repos}


def land(lane: HotfixLane, *, push: bool) -> dict[str, str] | None:
    """The commits of the trunks that hold the fix. Nothing if what was tested is no longer what would land."""
    run, tips, protected = lane.run, lane.run.tips(), is_protected(lane.run)
    old, heads, new = (_commits(lane, kind) for kind in ("old", "head", "new"))
    changed = {name: heads[name] for name in new if new[name] != old[name] or name in lane.hotfix.listed("changed")}
    if protected:
        landed = merged_on_host(run, changed)
    else:
        landed = {name: new[name] * run.repos[name].contains(tips[name], new[name]) for name in changed}
    if not (waiting := {name: head for name, head in changed.items() if not landed[name]}):
        return landed
    if lane.heads() != heads or any(tips[name] not in (old[name], landed.get(name)) for name in tips):
        return None
    if protected:
        hand_over(run, lane.branch, waiting, "hora hotfix", push=push)
    for name in waiting:
        require_clean(run.repos[name], trunk_of(run, name))
    for name in (name for name in waiting if run.tips()[name] != new[name]):
        advance(run.repos[name], trunk_of(run, name), old[name], new[name])
    return {name: new[name] for name in changed}


def note_touched(lane: HotfixLane) -> None:
    """Besides the features that admission named, those whose commits brought in the files that changed."""
    run, hotfix = lane.run, lane.hotfix
    for name, repo in run.repos.items():
        changed = lane.changed(name, lane.base(name))
        hotfix.note("changed", [name] if changed else [])
        if paths := [path for path in changed if not run.origins[name].holds(path, "tests")]:
            hotfix.note("files", [f"{name}/{path}" for path in paths])
            history = repo.resolve(f"refs/tags/accepted/{run.spec.version}") or lane.base(name)
            shape = "--format=%(trailers:key=spec,valueonly)"
            said = repo.git("log", "--no-show-signature", "--diff-filter=A", shape, history, "--", *paths)
            authors = {line.partition("#")[2] for line in said.split()}
            hotfix.note("features", [feature.id for feature in run.spec.features if feature.id in authors])
    lane.describe()


def record_landing(lane: HotfixLane, commits: dict[str, str]) -> str:
    """The debts and the ending are one write."""
    hotfix, audited = lane.hotfix, not lane.hotfix.tick("4")["n/a"]
    for feature in hotfix.listed("features"):
        text = (
            f"Debt from #{hotfix.feature}, which changed {', '.join(hotfix.listed('files')[:20])} with no acceptance "
            f"review{'' if audited else ' or audit'}. Read that code: it must be sound, safe and true to the spec"
            f"{'' if feature == SWEEP else f' of #{feature}'}, and this must hold: {hotfix.about.text}"
        )
        hotfix.add_finding(text, True, "f_" + digest(hotfix.feature, feature, length=6), debt="yes", feature=feature)
    text = "on " + ", ".join(f"{trunk_of(lane.run, name)} of {name} at {each[:12]}" for name, each in commits.items())
    hotfix.tick("6").set(f"6. Land — {text}", {"basis": "measured"}, True)
    hotfix.end("landed", f"Landed {text}", commits=pack_commits(commits))
    return text


def clear_branches(lane: HotfixLane) -> None:
    for name, tip in lane.run.tips().items():
        drop_if_merged(lane.run.repos[name], lane.branch, tip)
