"""`hora why`, for people."""

from typing import Any

from rich.padding import Padding
from rich.table import Table

from hora.base.text import count, one_line
from hora.cli.overview import MARKS, name_of, show_waivers, spent
from hora.cli.screen import as_text, console, show
from hora.cli.terminal import Part, say

_OUTCOMES = {
    "passed": ("✓", "green"),
    "failed": ("✗", "red"),
    "asked": ("?", "yellow"),
    "stopped": ("✗", "red"),
    "sent back": ("↩", "yellow"),
}
_FINDINGS = {"open": ("!", "red"), "settled": ("✓", "green"), "waived": ("!", "yellow"), "note": ("-", "dim")}
_STATES = {"open": "not accepted yet", "waiting": "waiting for you", "unchanged": "as in the version before"}
_DOT = ("·", "dim")

Item = tuple[Part, ...]  # A mark, and the text beside it.


def _list(title: str, items: list[Item], *, cut: bool = False) -> None:
    if items:
        say((f"  {title}", "bold"))
    for mark, *parts in items:
        if cut or not console.is_terminal:
            show("    ", mark, " ", *parts, cut=cut)
        else:
            hanging = Table.grid(padding=(0, 1))
            hanging.add_column()
            hanging.add_column(overflow="fold")
            hanging.add_row(as_text(mark), as_text(*parts))
            console.print(Padding.indent(hanging, 4), soft_wrap=False)


def _spec(chapter: dict[str, Any]) -> list[Item]:
    items: list[Item] = []
    for question in chapter["questions"]:
        items.append((("?", "yellow"), f"{question['id']}. {one_line(question['text'])}"))
        answer = f"{question['by'] or 'Answer'}: {one_line(question['answer'])}"
        items.append((" ", answer if question["answer"] else ("Not answered yet", "red")))
    items += [(("↩", "yellow"), f"{each['by']} commented: {one_line(each['text'])}") for each in chapter["comments"]]
    approvals = (f"Spec approved by {each['by']} on {each['on']} ({each['how']})" for each in chapter["approvals"])
    return items + [(("✓", "green"), line) for line in dict.fromkeys(approvals)]


def _history(chapter: dict[str, Any], everything: bool) -> list[Item]:
    """Unless all is asked for: what went wrong, the attempt that mended it, and the landings."""
    items: list[Item] = []
    troubled, history = set(), chapter["history"]
    for entry in history:
        stage, outcome = (entry["step"], entry["stage"]), entry["outcome"]
        routine = outcome == "passed" and entry["step"] and stage not in troubled
        troubled.discard(stage) if outcome == "passed" else troubled.add(stage)
        repeated = outcome == "stopped" and any(
            one_line(entry["text"])[:200] in each["text"] for each in _backs(history)
        )
        if not everything and (routine or repeated or outcome == "allowed"):
            continue
        where = ""
        if entry["stage"] and entry["step"] not in ("", "spec"):
            where = f"{'Plan' if entry['step'] == '0' else entry['step']} {entry['stage']}"
            where += f", attempt {entry['attempt']}: " if entry["attempt"] else ": "
        elif entry["step"][:1].isdigit():
            where = f"From {entry['step']}: "
        commits = ", ".join(f"{name}@{commit}" for name, commit in entry["commits"].items())
        landed = f" at {commits}" if entry["stage"] == "land" else ""
        took = f" ({entry['seconds']} s)" if everything and entry["seconds"] else ""
        items.append((_OUTCOMES.get(outcome, _DOT), (where, "bold"), entry["text"] or outcome, (landed + took, "dim")))
    return items


def _backs(history: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [entry for entry in history if entry["outcome"] == "sent back"]


def _findings(chapter: dict[str, Any]) -> list[Item]:
    items: list[Item] = []
    for finding in chapter["findings"]:
        items.append((_FINDINGS[finding["state"]], (f"{finding['id']}, {finding['state']}: ", "bold"), finding["text"]))
        if finding["state"] == "settled" and finding["settled"]:
            items.append((" ", (f"The reviewer: {finding['settled']}", "dim")))
    return items


def _evidence(chapter: dict[str, Any], everything: bool) -> list[Item]:
    items: list[Item] = []
    left: dict[str, list[str]] = {"not-applicable": [], "open": []}
    for each in chapter["checkpoints"]:
        if each["state"] in left and not everything:
            left[each["state"]].append(str(each["number"]))
            continue
        basis = (
            f" ({each['basis']})" if each["basis"] else " (claimed, with no evidence)" * (each["state"] == "claimed")
        )
        items.append(
            (MARKS[each["state"]], each["title"], (basis + (each["evidence"] and f": {each['evidence']}"), "dim"))
        )
    for state, numbers in left.items():
        if numbers:
            items.append((MARKS[state], f"{state.replace('-', ' ').capitalize()}: {', '.join(dict.fromkeys(numbers))}"))
    if criteria := [each for each in chapter["criteria"] if each["id"].startswith("ac_")]:
        seen = sum(each["seen_to_fail"] for each in criteria)
        items.append(
            (_DOT, f"{seen} of {count(len(criteria), 'criterion', 'criteria')} with a test that was seen to fail")
        )
    return items


def show_story(story: dict[str, Any], everything: bool) -> None:
    depends = f"  depends on {', '.join(map(name_of, story['depends']))}" if story["depends"] else ""
    say((f"{name_of(story['id'])}  {story['title']}", "bold"), (depends, "dim"), wrap=True)
    for chapter in story["versions"]:
        state = _STATES.get(chapter["state"], chapter["state"]) + ", released" * chapter["released"]
        style, cost = "green" if chapter["state"] == "accepted" else "", spent(chapter["spending"])
        say("\n", (f"{chapter['version']}: ", "bold"), (state, style), (cost and f"  {cost}", "dim"), wrap=True)
        _list("Decided", _spec(chapter))
        _list("What happened", _history(chapter, everything))
        _list("Findings", _findings(chapter))
        _list(
            "Rulings on frozen files",
            [(_DOT, (f"{one_line(r['files'])}: ", "bold"), r["text"]) for r in chapter["rulings"]],
        )
        _list("Evidence", _evidence(chapter, everything), cut=not everything)
    show_waivers(story["waivers"])
    if sum(bool(chapter["spending"]["calls"]) for chapter in story["versions"]) > 1:
        say((f"\nIn all: {spent(story['spending'])}", "dim"))
