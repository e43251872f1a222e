"""A report that a worker writes out as JSON, where its client holds it to no schema."""

import json
import re
from collections.abc import Awaitable, Callable
from typing import Any

from hora.agents.order import Order, WorkerFailed
from hora.base.text import one_line

_TURNS = 3


def faults(value: Any, schema: dict[str, Any]) -> list[str]:
    from jsonschema import Draft202012Validator

    errors = Draft202012Validator(schema).iter_errors(value)
    return [f"{error.json_path}: {error.message[:200]}" for error in errors][:10]


async def obtain(order: Order, opening: str, turn: Callable[[str], Awaitable[str]]) -> Any:
    """`turn` sends a message, and gives the worker's last words. A wrong report is sent back, as that costs far less
    than a new attempt."""
    message = (
        f"{opening}\n\n# Your report\n\nEnd with a message that is only your report, as one JSON object that fits "
        f"this schema:\n\n```json\n{json.dumps(order.schema, ensure_ascii=False)}\n```\n"
    )
    cause = ""
    for _ in range(_TURNS):
        report = _last_object(words := await turn(message))
        if report is None:
            wrong = ["It holds no JSON object."]
            cause = cause or f"The worker ended without a report. {one_line(words, 300)}"
        elif wrong := faults(report, order.schema):
            cause = f"The worker's report never matched its schema. {one_line(' '.join(wrong), 500)}"
        else:
            return report
        message = "\n".join(["That is not a valid report. Send the whole of it again, as JSON only.", *wrong])
    raise WorkerFailed(cause)


def _last_object(words: str) -> Any:
    """Models put prose and code fences around it."""
    found, end = None, 0
    for start in re.finditer(r'\{\s*"', words):
        if start.start() >= end:
            try:
                found, end = json.JSONDecoder().raw_decode(words, start.start())
            except json.JSONDecodeError as error:
                end = error.pos  # What lies within a broken object is not the report.
            except RecursionError:
                return None
    return found
