"""`hora status`, for people."""

from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from rich.cells import cell_len, set_cell_size

from hora.base.text import called, count, one_line
from hora.cli.terminal import say

MARKS = {
    "passed": ("●", "green"),
    "not-applicable": ("-", "dim"),
    "open": ("○", "dim"),
    "claimed": ("?", "yellow"),
    "blocked": ("!", "red"),
    "running": ("◐", "cyan"),
}
_GATE_ENDS = (2, 9, 17)
_ASSUMPTIONS = 12


def spent(spending: dict[str, Any]) -> str:
    if not spending["calls"]:
        return ""
    tokens = "tokens unknown" if spending["tokens"] is None else f"{spending['tokens']:,.0f} tokens"
    cost = "cost unknown" if spending["dollars"] is None else f"${spending['dollars']:.2f}"
    seconds = spending["seconds"] or 0
    time = f"{seconds:.0f} s" if seconds < 60 else f"{seconds / 60:.0f} min"
    return f"{count(spending['calls'], 'order')}, {time}, {tokens}, {cost}"


def name_of(feature: str) -> str:
    """The engine's own tasks start with `_`, which no feature's id can."""
    return feature[1:] if feature.startswith("_") else feature and f"#{feature}"


def grid(states: Mapping[int, str]) -> list[tuple[str, str]]:
    marks = [MARKS.get(states.get(number, ""), (" ", "")) for number in range(1, 19)]
    spaced = [(mark + " " * (number in _GATE_ENDS), style) for number, (mark, style) in enumerate(marks, 1)]
    return [("".join([mark for mark, _ in run]), style) for style, run in groupby(spaced, itemgetter(1))]


def _row(name: str, feature: dict[str, Any], width: int) -> None:
    marks = grid({checkpoint["number"]: checkpoint["state"] for checkpoint in feature["checkpoints"]})
    waiting = next((c for c in feature["checkpoints"] if c["state"] not in ("passed", "not-applicable")), None)
    state = (
        ("accepted", "green")
        if feature["accepted"]
        else ("claimed, with no evidence yet", "yellow")
        if feature["claimed"]
        else (f"next: {waiting['number']}. {waiting['title']}" if waiting else "waiting", "")
    )
    say(f"  {set_cell_size(name, width)}  ", *marks, "  ", state, (f"  {spent(feature['spending'])}".rstrip(), "dim"))


def show_status(facts: dict[str, Any]) -> None:
    if facts.get("adopting"):
        say((facts["version"], "bold"), ": the adopted code's handbook is not approved yet")
        _questions(facts)
        say("\n", "Answer with `hora answer`." if facts["questions"] else "`hora` goes on from here.")
        return
    if interview := facts.get("interview"):
        say((f"{facts['project']} {facts['version']}".strip(), "bold"), ": the spec is being written\n")
        for stage in interview["stages"]:
            mark, style = MARKS[stage["state"]]
            say("  ", (mark, style), f" {stage['title']}")
        _hotfixes(facts)
        _questions(facts)
        sections = f"{count(interview['proposals'], 'section')} to approve. " if interview["proposals"] else ""
        say(f"\n{sections}`hora` goes on from here.")
        return
    features = facts["features"]
    accepted = sum(feature["accepted"] for feature in features)
    claimed = sum(feature["claimed"] for feature in features)
    say(
        (f"{facts['project']} {facts['version']}".strip(), "bold"),
        f": {accepted} of {count(len(features), 'feature')} accepted{f', {claimed} only claimed' if claimed else ''}\n",
    )
    rows = [*((f"#{feature['id']}", feature) for feature in features), ("sweep", facts["sweep"])]
    width = max(cell_len(name) for name, _ in rows)
    for name, feature in rows:
        _row(name, feature, width)
    used = {checkpoint["state"] for _, feature in rows for checkpoint in feature["checkpoints"]}
    say(("\n  " + "   ".join(f"{mark} {state}" for state, (mark, _) in MARKS.items() if state in used), "dim"))
    if facts["spending"]["calls"]:
        say((f"  In all: {spent(facts['spending'])}", "dim"))
    if listed := ", ".join(f"#{feature['id']}" for feature in facts["inventoried"]):
        say("\n", ("Inventoried, so neither verified nor accepted: ", "yellow"), listed)
    for feature in (feature for feature in features if feature["rests_on_inventoried"]):
        say(f"  #{feature['id']} rests on #{', #'.join(feature['rests_on_inventoried'])}")
    for name, feature in rows:
        for finding in feature["findings"]:
            say("\n", (f"Finding {finding['id']}", "yellow"), f" in {name}: {one_line(finding['text'], 300)}")
    if not facts["released"]:
        _assumptions([(name, text) for name, feature in rows for text in feature["assumptions"]])
    _hotfixes(facts)
    show_waivers(facts["waivers"])
    _questions(facts)
    say("\n", _advice(facts))


def _assumptions(chosen: list[tuple[str, str]]) -> None:
    if chosen:
        say("\n", ("Chosen where the spec was silent.", "bold"), " `hora feedback` changes one.")
    for name, text in chosen[:_ASSUMPTIONS]:
        say(f"  {name}  {text}")
    if more := chosen[_ASSUMPTIONS:]:
        say((f"  `hora report` has {len(more)} more.", "dim"))


def _hotfixes(facts: dict[str, Any]) -> None:
    for hotfix in (each for each in facts["hotfixes"] if each["state"] == "open" or each["debts"]):
        state = "is under way" if hotfix["state"] == "open" else "has landed"
        say("\n", (f"#{hotfix['id']} {state}", "yellow"), f": {one_line(hotfix['fixed_means'], 300)}")
        for debt in hotfix["debts"]:
            say(f"  Debt {debt['id']}: {called(debt['feature'])} must pass checkpoint 18 again")


def show_waivers(waivers: list[dict[str, Any]]) -> None:
    for waiver in waivers:
        term = f", {'expired after' if waiver['expired'] else 'until'} {waiver['until']}" if waiver["until"] else ""
        say("\n", (f"Waiver {waiver['id']}", "yellow"), f" by {waiver['by']}{term}: {one_line(waiver['what'], 300)}")
        say(f"  Reason: {waiver['reason']}")


def _questions(facts: dict[str, Any]) -> None:
    for question in facts["questions"]:
        say(
            "\n",
            (f"{question['id']}. {question['title']}", "bold red"),
            f"  {name_of(question['feature'])}".rstrip(),
        )
        say("\n".join([question["detail"], *(f"  - {option}" for option in question["options"])]))


def _advice(facts: dict[str, Any]) -> str:
    if any(hotfix["state"] == "open" for hotfix in facts["hotfixes"]):
        return "`hora hotfix` goes on with the hotfix."
    if facts["problems"]:
        return f"The spec has {count(len(facts['problems']), 'problem')}. `hora spec check` lists them."
    if facts["prose_handbook"]:
        return "The handbook has no stack.toml, so no gate can run. Run `hora init .`, then `hora adopt` to draft it."
    if facts["unapproved"]:
        return f"The spec has {count(len(facts['unapproved']), 'unapproved section')}. Run `hora spec approve`."
    if facts["questions"]:
        return "Answer with `hora answer`."
    if facts.get("revisions"):
        return f"The answer to {', '.join(facts['revisions'])} is not in the spec yet. `hora` goes on from here."
    if any(hotfix["debts"] for hotfix in facts["hotfixes"]):
        return "`hora` goes on from here, and pays the debt."
    if facts["sweep"]["accepted"] and facts["released"]:
        return f"Version {facts['version']} is released. Start the next with a new folder in specs/."
    if facts["sweep"]["accepted"]:
        trying = "Try it with `hora preview`, and ship" if facts["served"] else "Ship"
        return f"Version {facts['version']} is accepted. {trying} it with `hora release`."
    return "`hora` goes on from here."
