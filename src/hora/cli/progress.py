"""What a run shows: a line for each event, and on a terminal a live view below them."""

import sys
import time

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.text import Text

from hora.base.text import count, one_line
from hora.cli.overview import grid, name_of, spent
from hora.cli.screen import as_text, console, show
from hora.cli.terminal import Part, say
from hora.flow.board import Board, Busy
from hora.flow.run import Event
from hora.flow.standing import Step

_KINDS = {
    "working": ("…", "dim"),
    "passed": ("✓", "green"),
    "skipped": ("-", "dim"),
    "failed": ("✗", "red"),
    "sent back": ("↩", "yellow"),
    "asked": ("?", "yellow"),
    "note": ("!", "yellow"),
}
_GRID_FROM = 64  # A narrower terminal gets a count instead of the checkpoints.


def _clock(since: float) -> str:
    minutes, seconds = divmod(int(time.monotonic() - since), 60)
    return f"{minutes}:{seconds:02}"


class Progress:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._live: Live | None = None
        self._board: Board | None = None
        self._since: dict[Step, float] = {}
        self._doing: dict[tuple[str, str], str] = {}  # By feature and step, until the next event of theirs.

    @property
    def can_be_live(self) -> bool:
        return sys.stdout.isatty() and console.is_interactive

    def __call__(self, event: Event) -> None:
        if event.kind == "note" and event.step and not event.feature:  # The interviewer is speaking.
            say("\n", (f"{event.step}: ", "bold"), event.text, wrap=True)
            return
        self._doing.pop((event.feature, event.step), None)
        if self._live and event.kind == "working":
            self._doing[event.feature, event.step] = event.text
        if self._live and event.feature and event.kind in ("working", "skipped"):
            return
        mark, style = _KINDS[event.kind]
        subject = " ".join(filter(None, [name_of(event.feature), event.step]))
        quiet = "dim" if event.kind in ("working", "skipped") else ""
        show(
            (f"{_clock(self._started):>5} ", "dim"),
            (f"{mark} ", style),
            (subject and f"{subject}: ", quiet or "bold"),
            (event.text, quiet),
            cut=bool(self._live) and event.kind == "passed",
        )

    def view(self, board: Board | None) -> None:
        """No board takes the view off the screen."""
        if board is None:
            if self._live:
                self._live.stop()
            self._live = None
            self._doing.clear()
            return
        running = (step for busy in board.busy for step in busy.running)
        self._board, self._since = board, {step: self._since.get(step, time.monotonic()) for step in running}
        if not self._live:
            self._live = Live(self, console=console, auto_refresh=False, transient=True)
            self._live.start()
        self._live.refresh()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = options.max_width - 1  # Some terminals wrap as soon as the last column is written.
        for line in self.frame(self._board, width, console.height) if self._board else ():
            line.truncate(width, overflow="ellipsis")
            yield line

    def frame(self, board: Board, width: int, height: int) -> list[Text]:
        """It leaves the upper half of the screen to the events."""
        head = as_text(
            (f"{board.accepted} of {count(board.features, 'feature')} accepted", "bold"),
            (f"  {_clock(self._started)}  {board.title}", "dim"),
        )
        foot = [as_text((self._spending(board, width), "dim"))] if board.spending["calls"] else []
        if board.questions:
            foot.append(as_text((f"Waiting for you: {', '.join(board.questions)}. See `hora answer`.", "yellow")))
        room = max(height // 2 - 2 - len(foot), 1)
        shown = board.busy if len(board.busy) <= room else board.busy[: room - 1]
        column = min(max((cell_len(name_of(busy.feature)) for busy in shown), default=0), width // 3)
        rows = [self._row(busy, column, width) for busy in shown]
        if hidden := len(board.busy) - len(shown):
            rows.append(as_text((f"  {'and ' * bool(shown)}{hidden} {'more ' * bool(shown)}in progress", "dim")))
        if not rows:
            rows = [self._between_lanes()]
        lines = [head, *rows, *foot]
        return [as_text(("─" * width, "dim")), *lines] if len(lines) < height // 2 else lines[: max(height - 1, 1)]

    def _between_lanes(self) -> Text:
        """Setup and planning."""
        doing = [name_of(feature) or text for (feature, _), text in self._doing.items()]
        planning = any(feature for feature, _ in self._doing)
        return as_text("  ", "Planning " * planning, one_line(", ".join(dict.fromkeys(doing[-20:]))) or "…")

    @staticmethod
    def _spending(board: Board, width: int) -> str:
        dollars, whole = board.spending["dollars"], spent(board.spending)
        if dollars is None:
            return whole
        budget = f" of ${board.budget:,.2f}"
        return whole + budget if len(whole + budget) <= width else f"${dollars:.2f}{budget}"

    def _row(self, busy: Busy, column: int, width: int) -> Text:
        done = sum(state in ("passed", "not-applicable") for state in busy.states.values())
        marks: list[Part] = [f"{done:2}/{len(busy.states):<2}"]
        if width >= _GRID_FROM:
            marks = [*grid({**busy.states, **{step.number: "running" for step in busy.running}})]
        start = as_text("  ", (set_cell_size(name_of(busy.feature), column), "bold"), "  ", *marks)

        def row(title: bool, detail: bool) -> Text:
            line = start.copy()
            for step in busy.running:
                doing = self._doing.get((step.feature, step.title), "") * detail
                since = _clock(self._since.get(step, time.monotonic()))
                name = step.title if title else f"{step.number}."
                line += as_text("  ", (name, "cyan"), (f"{doing and f' ({doing})'} {since}", "dim"))
            return line

        fitting = (line for detail in (True, False) if (line := row(True, detail)).cell_len <= width)
        return next(fitting, None) or row(len(busy.running) == 1, False)
