"""What is left of a text once its layout is taken away. Ids and digests are made from this."""

import re
import unicodedata

from hora.base.text import digest, one_line

# Scripts written without spaces, where a line may be wrapped between any two characters.
_UNSPACED = "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff"
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_WRAP = re.compile(f"(?<=[{_UNSPACED}])\n|\n(?=[{_UNSPACED}])")
_OPTIONAL_SPACE = re.compile(r"(?<=[^ -~]) | (?=[^ -~])")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
# "404 page", "2FA" and a bare "1.0.0" are titles, not numbers.
_NUMBER = re.compile(r"§? ?(?:\d{1,3}(?:[.．-]\d{1,3})*[.．)）、](?!\d) ?|\d{1,3}(?:[.．-]\d{1,3})+ |\d\d? )(?=\S)")
_NOTHING = re.compile(r"[-‐‑‒–—―−ー－ ]*|(none|n/a|なし|無し)[.。]?", re.IGNORECASE)


def unwrapped(text: str) -> str:
    """One line, fit to show."""
    if not text.isascii():
        text = _WRAP.sub("", unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))
    return one_line(text)


def normalised(line: str) -> str:
    """An unwrapped line, fit to compare: next to Japanese, a space and a wrap can't be told apart."""
    if line.isascii() or not _HAS_UNSPACED.search(line):
        return line
    return _OPTIONAL_SPACE.sub("", line)


def bare(line: str) -> str:
    """A name without the code or emphasis marks around it."""
    return line.replace("`", "").strip("* ")


def folded(line: str) -> str:
    """A heading or column name, fit to look up."""
    return normalised(unicodedata.normalize("NFKC", bare(line)).lower())


def unnumbered(title: str) -> str:
    number = _NUMBER.match(title)
    return title[number.end() :] if number else title


def is_nothing(line: str) -> bool:
    return len(line) < 12 and _NOTHING.fullmatch(bare(line)) is not None


def item_id(prefix: str, feature_id: str, text: str) -> str:
    return f"{prefix}_{digest(feature_id, normalised(text), length=6)}"
