"""When each lane worked on what, from the start times in the history."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from hora.flow.checkpoints import CHECKPOINTS
from hora.records.page import Entry
from hora.report.sources import Sources
from hora.report.words import duration

_PAUSE = 120  # Seconds. A longer time with no work is cut out, or one night would dwarf the build.
_TITLES = {str(each.number): (each.side, f"{each.number}. {each.title}") for each in CHECKPOINTS}


@dataclass(frozen=True)
class Bar:
    left: float  # Both in per cent.
    width: float
    side: str
    failed: bool
    title: str


@dataclass(frozen=True)
class Timeline:
    lanes: dict[str, list[Bar]]
    pauses: list[float]
    seconds: float  # Without the pauses.
    start: str
    end: str
    untimed: int  # Entries from before start times were recorded.


def _span(entry: Entry) -> tuple[float, float] | None:
    try:
        start = datetime.fromisoformat(entry["started"]).timestamp()
        return start, start + int(entry["seconds"])
    except (ValueError, OverflowError):
        return None


def _stretches(spans: list[tuple[float, float]]) -> Iterator[tuple[float, float]]:
    begun, ended = min(spans)
    for start, end in sorted(spans):
        if start - ended > _PAUSE:
            yield begun, ended
            begun = start
        ended = max(ended, end)
    yield begun, ended


def timeline(sources: Sources) -> Timeline:
    standing = sources.standing
    work = [(f, e, _span(e)) for f in standing.features for e in standing.task(f).history() if e["seconds"]]
    timed = [(feature, entry, span) for feature, entry, span in work if span]
    if not timed:
        return Timeline({}, [], 0, "", "", len(work))
    stretches = list(_stretches([span for *_, span in timed]))
    starts, offsets = [start for start, _ in stretches], [0.0]
    for start, end in stretches:
        offsets.append(offsets[-1] + end - start)
    scale, lanes = 100 / max(offsets[-1], 1), {feature: list[Bar]() for feature, *_ in timed}
    for feature, entry, (start, end) in sorted(timed, key=lambda each: each[2]):
        other = ("acceptance", "Landing") if entry["stage"] == "land" else ("spec", "Planning")
        side, title = _TITLES.get(entry["step"].partition("@")[0], other)
        n, failed = bisect_right(starts, start) - 1, entry["outcome"] in ("failed", "stopped")
        left, width = (round(scale * seconds, 2) for seconds in (offsets[n] + start - starts[n], end - start))
        said = f"{title}: {'did not pass, ' * failed}{duration(end - start)}"
        lanes[feature].append(Bar(left, width, side, failed, said))
    first, last = (f"{datetime.fromtimestamp(t, UTC):%Y-%m-%d %H:%M}" for t in (starts[0], stretches[-1][1]))
    pauses = [round(scale * offset, 2) for offset in offsets[1:-1]]
    return Timeline(lanes, pauses, offsets[-1], first, last.removeprefix(first[:11]), len(work) - len(timed))
