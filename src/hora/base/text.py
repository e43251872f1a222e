"""Small helpers for text that comes from people, models and tools."""

import hashlib
import re

# A control character, with its sequence if it starts one. A pattern that opens with one set is searched far faster.
_ESCAPES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069](?:(?<=\x1b)\[[0-?]*[ -/]*[@-~])?")


def digest(*parts: str | bytes, length: int = 16) -> str:
    joined = b"\0".join(part if isinstance(part, bytes) else part.encode() for part in parts)
    return hashlib.sha256(joined).hexdigest()[:length]


def plain(text: str) -> str:
    """The text without anything that a terminal would obey."""
    return _ESCAPES.sub("", text)


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(plain(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def trimmed(text: str, limit: int) -> str:
    """The start and the end of long output, where tools put the cause and the summary."""
    text = plain(text).strip()
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[… {len(text) - limit} characters left out …]\n{text[-limit // 2 :]}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def called(feature: str, *, capital: bool = False) -> str:
    """The engine's own tasks, such as the sweep, have ids that start with an underscore."""
    return f"{'The' if capital else 'the'} {feature[1:]}" if feature.startswith("_") else f"#{feature}"
