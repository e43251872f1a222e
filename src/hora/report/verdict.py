"""Can I ship, and what needs me? The answer is yes only if `hora release` would find no fault in the records."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from hora.base.errors import HoraError
from hora.base.text import count
from hora.flow.approval import unapproved
from hora.flow.cycles import standing_cycles
from hora.flow.hotfix.owed import owed_debts
from hora.flow.interview.draft import Draft
from hora.flow.interview.numbering import misnumbering
from hora.flow.interview.waiting import needs_interview, waiting_questions
from hora.flow.standing import SWEEP
from hora.flow.trunks import trunk_of, trunk_tip
from hora.flow.verify.frozen import frozen_gaps
from hora.flow.verify.gap import Gap
from hora.flow.verify.recorded import recorded_gaps
from hora.records.dialogue import Dialogue
from hora.records.landed import baseline_faults
from hora.records.quality import read_quality
from hora.records.task import unpack_commits
from hora.records.waivers import in_force, waivers
from hora.report.sources import Sources, label
from hora.report.words import prose

_ALIKE = {
    r"(#\S+|The \w+) is not accepted: ": "Not accepted yet",
    r"(#\S+|The \w+) has ticks that are only claimed": "Only claimed, with no evidence",
    r"The spec of \S+ is not the approved text: (.*)\. Restore": "Sections of the spec that nobody has approved",
    r"(Q\d+) is open: ": "Questions that are open",
}


@dataclass(frozen=True)
class Need:
    """Something that only a person can do."""

    what: str
    command: str
    about: str = ""
    anchor: str = ""


@dataclass(frozen=True)
class Verdict:
    answer: Literal["yes", "released", "no"]
    gaps: list[str]
    needs: list[Need]
    swept: str  # When, if the sweep stands.
    released: bool
    limits: list[str]  # What a yes does not cover.


def _tips(sources: Sources) -> Iterator[Gap]:
    """The evidence is of commits, and says nothing of any others."""
    product, released = sources.product, sources.released
    swept = unpack_commits(sources.standing.task(SWEEP).tick("18")["commits"])
    for name, tip in sources.tips.items():
        repo, trunk = product.repos[name], trunk_of(product, name)
        if not tip:
            how = f"is not here, or has no branch {product.release}" if trunk else "is not set up yet"
            yield Gap(f"The repository {name} {how}.")
        elif not sources.standing.accepted(SWEEP):
            continue
        elif len(commit := swept.get(name, "")) < 12 or not tip.startswith(commit):
            yield Gap(f"{product.release} of {name} has moved since the sweep, so nothing proves it. Run `hora`.")
        elif not released and (moved := trunk_tip(product, name)) and not repo.contains(tip, moved):
            yield Gap(f"{trunk} of {name} has commits that the sweep has not seen. Run `hora`.")


def _scanned(sources: Sources) -> Iterator[Gap]:
    """`hora verify` runs the scanners again. Here, their last word stands."""
    tasks = [*(task for _, task in sources.tasks), *(each for each in sources.hotfixes if each.outcome == "landed")]
    for task in (task for task in tasks if task.feature in sources.standing.features):
        for finding in task.findings():
            if finding["scanner"] in sources.tips and (finding.checked is False or finding["waived by"]):
                yield Gap(f"{label(task.feature)} has an open finding: {finding.text}", finding["id"])
    for name in sources.tips:
        quality = read_quality(sources.store, sources.standing.versions, name)
        graph = {file.path: file.imports or () for file in quality.files} if quality else {}
        yield from (Gap(text, key) for key, text in standing_cycles(tasks, name, graph).items())


def _only_landings(sources: Sources, name: str) -> bool:
    """Whether all since the baseline is on record, so that the slow search for tampering would find nothing."""
    origin, since = sources.product.origins[name], sources.since_baseline(name)
    if since is None or sources.hotfixes or any((name, commit.id) not in sources.landings for commit in since):
        return False
    known = {commit.id for commit in sources.history[name]} | {None}
    landed = (entry for _, task in sources.tasks for entry in task.history(stage="land", outcome="passed"))
    return all(unpack_commits(entry["commits"]).get(name) in known for entry in landed) and all(
        any(f"{name}/{path}" in ruling["files"].split(", ") for ruling in sources.landings[name, c.id][1].rulings())
        for c in since
        for path, how in c.changes.items()
        if origin.holds(path, "runner", *(() if how == "A" else ("tests",))) and not origin.holds(path, "generated")
    )


def _tampering(sources: Sources) -> list[Gap]:
    doubtful = {name: tip for name, tip in sources.tips.items() if not _only_landings(sources, name)}
    try:
        return frozen_gaps(sources.product, doubtful)
    except HoraError as error:
        return [Gap(str(error).replace(f"{sources.store.root}/", ""))]


def _gaps(sources: Sources) -> list[Gap]:
    if needs_interview(sources.store, sources.version):
        return [Gap(f"The spec of {sources.version} is not finished. Run `hora`.")]
    held = in_force(sources.store)
    gaps = [Gap(f"The spec does not lint: {problem}") for problem in sources.spec.problems]
    gaps += [Gap(text) for text in (sources.unusable, misnumbering(sources.store, sources.standing.whole_spec)) if text]
    gaps += map(Gap, owed_debts(sources.store))
    gaps += [*_tips(sources), *recorded_gaps(sources.product, quick=True), *_scanned(sources)]
    if all(gap.id in held for gap in gaps):
        gaps += _tampering(sources)
    return [gap for gap in dict.fromkeys(gaps) if gap.id not in held]


def _needs(sources: Sources, gaps: list[Gap]) -> Iterator[Need]:
    store, dialogue = sources.store, Dialogue(sources.store, sources.version)
    for question in sources.standing.questions.open():
        about, anchor = question.feature and label(question.feature), f"question-{question.id}"
        if question.id in dialogue.answers:
            yield Need(f"Approve the edit of the spec that answers {question.id}.", "hora", about, anchor)
        else:
            yield Need(prose(question.title), f"hora answer {question.id}", about, anchor)
    if needs_interview(store, sources.version):
        yield from (Need(prose(asked["title"]), "hora", "Interview") for asked in waiting_questions(dialogue))
        yield Need("Finish the interview, and approve the spec.", "hora")
        return
    if problems := sources.spec.problems:
        yield Need(f"Mend {count(len(problems), 'problem')} in the spec.", "hora spec check")
    if sources.unusable:
        yield Need("Mend the handbook, or the spec's use of it.", "hora doctor")
    if sections := unapproved(Draft.of(sources.standing)):
        yield Need(f"Read and approve {count(len(sections), 'section')} of the spec.", "hora spec approve")
    expired = {key: waiver for key, waiver in waivers(store).items() if waiver.expired}
    for gap in gaps:
        if gap.id in expired:
            what = f"A waiver ended on {expired[gap.id].until}. Renew it, or have this mended: {expired[gap.id].what}"
            yield Need(prose(what, 300), f'hora waive {gap.id} --reason "…"', anchor="waivers")
        elif gap.id.startswith("g_"):
            yield Need(f"Undo this, or accept it: {prose(gap.text, 300)}", "hora verify")


def _in_short(gaps: list[Gap]) -> list[str]:
    """Findings come first. Gaps that differ only in what they name become one line."""
    lines, alike = [], dict[str, list[str]]()
    for gap in sorted(gaps, key=lambda gap: not gap.id):
        matches = ((said, found) for pattern, said in _ALIKE.items() if (found := re.match(pattern, gap.text)))
        if same := next(matches, None):
            alike.setdefault(same[0], []).append(re.sub(r"^The (?=sweep$|withdrawal$)", "the ", same[1][1]))
        else:
            lines.append(prose(gap.text, 260))
    for said, names in alike.items():
        lines.append(f"{said}: {', '.join(names[:6])}{f' and {len(names) - 6} more' if names[6:] else ''}.")
    return lines


def _limits(sources: Sources, sweep: str) -> Iterator[str]:
    for feature in sources.standing.listed:
        yield f"#{feature} is only listed in the spec. Nothing verifies it."
    for name in sources.tips:
        if old := baseline_faults(sources.store, name):
            yield f"{name} still has {count(len(old), 'fault')} that it came with, such as failing tests."
    for name, said in re.findall(r"^- measured, (\S+)@\w+: (.* absent.*)$", sweep, re.MULTILINE):
        yield f"In {name}, {html.unescape(said)}."
    for hotfix in (hotfix for hotfix in sources.hotfixes if hotfix.outcome == "open"):
        yield f"#{hotfix.feature} has begun, and has not landed: {prose(hotfix.about.text, 200)}"


def verdict(sources: Sources) -> Verdict:
    gaps, record = _gaps(sources), sources.store.read(f"acceptance/{sources.version}/{SWEEP}.md")
    swept = re.findall(r"^Verdict: \*\*accepted\*\*, (.+)$", record, re.MULTILINE)[-1:]
    needs = list(_needs(sources, gaps))
    return Verdict(
        "no" if gaps or needs else "released" if sources.released else "yes",
        _in_short(gaps),
        needs,
        swept[0] if swept and sources.standing.accepted(SWEEP) else "",
        sources.released,
        list(_limits(sources, record.rpartition("\n## Run ")[2])),
    )
