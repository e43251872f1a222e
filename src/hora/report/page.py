"""Putting the report together as one HTML file, which loads nothing and runs no script but its own."""

import base64
import hashlib
import re
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from hora.base.errors import HoraError
from hora.base.files import write_text
from hora.base.text import count, plain
from hora.flow.checkpoints import CHECKPOINTS
from hora.flow.interview.draft import earlier_spec
from hora.flow.interview.numbering import api_changes
from hora.flow.standing import PROJECT
from hora.flow.status import spending
from hora.records.store import Store
from hora.report import attention, decisions, features, graph, quality, screenshots, timeline, verdict, words
from hora.report.sources import Sources, label
from hora.spec.diff import changes

_MARK = '<meta name="generator" content="hora report">'
_RECORDS = ("specs", ".hora", "docs/stack", ".claude")


def _text(text: str) -> Markup:
    """It is escaped first, so backticks are the only markup that a text has."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _sentence(text: str) -> Markup:
    return _text(re.sub(r"^[a-z]+(?=[\s,'])", lambda word: word[0].capitalize(), text))


def _facts(sources: Sources) -> dict[str, Any]:
    standing, spec, rows = sources.standing, sources.spec, features.rows(sources)
    own = {feature.id for feature in spec.features}
    calls = [call for name in (*standing.features, PROJECT) for call in standing.task(name).calls()]
    earlier, whole = earlier_spec(sources.store, spec.version), standing.whole_spec
    return {
        "project": spec.project or sources.store.root.name,
        "version": spec.version,
        "written": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "tips": sources.tips,
        "verdict": verdict.verdict(sources),
        "rows": rows,
        "listed": list(standing.listed.values()),
        "hotfixes": [
            (each.feature, words.prose(each.about.text), each.about["on"], each.outcome) for each in sources.hotfixes
        ],
        "by_id": {row.id: row for row in rows},
        "features": [row for row in rows if row.id in own],
        "criteria": [proof for row in rows for proof in row.criteria],
        "use_cases": [proof for row in rows for proof in row.use_cases],
        "graph": graph.graph([row for row in rows if row.id in own]),
        "screens": screenshots.screens(sources),
        "findings": decisions.findings(sources),
        "waivers": decisions.accepted_risks(sources),
        "questions": decisions.questions(sources),
        "send_backs": decisions.send_backs(sources),
        "places": attention.places(sources),
        "timeline": timeline.timeline(sources),
        "spending": spending(calls),
        "planning": spending(standing.task(PROJECT).calls()),
        "replayed": sum(call["agent"] == "replay" for call in calls),
        "quality": quality.measures(sources),
        "earlier": earlier and earlier.version,
        "changes": earlier and changes(earlier, whole),
        "api_changes": api_changes(sources.store, earlier, whole) if earlier else [],
        "operations": sum(len(feature.operations) for feature in spec.features),
    }


@cache
def _template() -> Template:
    templates = Environment(
        loader=PackageLoader("hora.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"text": _text, "sentence": _sentence, "masked": words.masked}
    templates.filters |= {"label": label, "duration": words.duration}
    templates.globals |= {"count": count, "share": words.share, "STATES": features.STATES, "KINDS": attention.KINDS}
    templates.globals |= {"CHECKPOINTS": CHECKPOINTS, "COMPLEX": quality.COMPLEX}
    style, script = (
        files("hora.report").joinpath(f"templates/page.{kind}").read_text("utf-8") for kind in ("css", "js")
    )
    allowed = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    own = {"mark": Markup(_MARK), "style": Markup(style), "script": Markup(script), "allowed": allowed}
    return templates.get_template("page.html", globals=own)


def render(store: Store) -> str:
    return plain(_template().render(_facts(Sources(store))))


def _require_free(store: Store, path: Path) -> None:
    real, root = path.resolve(), store.root.resolve()
    if any(real.is_relative_to(root / name) for name in _RECORDS) and not real.is_relative_to(store.cache.resolve()):
        raise HoraError(f"{path} is among the spec and the records, which a report never changes. Name another file.")
    if path.is_file():
        with path.open("rb") as stream:
            if not (start := stream.read(500)) or _MARK.encode() in start:
                return
    if path.exists():
        raise HoraError(f"{path} is there already, and is not a report of Hora's. Name another file, or remove it.")


def write_report(store: Store, path: Path | None = None) -> Path:
    """Without a path it goes into the cache, which git ignores."""
    if path:
        _require_free(store, path)
    text = render(store)
    if not path:
        write_text(store.cache / ".gitignore", "*\n")
    write_text(path := path or store.cache / "report.html", text)
    return path
