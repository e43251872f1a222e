"""Names from a spec end up in branches, paths and command lines, so only tame ones are let through."""

import re
import unicodedata

MAX_NAME_BYTES = 150
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
_VERSION = re.compile(r"(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-([0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*))?", re.ASCII)


def name_fault(name: str) -> str:
    """Why this cannot name a branch and a file on every system, or nothing if it can."""
    if not name[:1].isalnum():
        return "it must start with a letter or a digit"
    if not all(char in "-_.・" or unicodedata.category(char)[0] in "LMN" for char in name):
        return "it may hold only letters, digits, `-`, `_` and `.`"
    if ".." in name or name.lower().endswith((".", ".lock")):
        return "git refuses `..`, and a final `.` or `.lock`"
    if len(name.encode()) > MAX_NAME_BYTES:
        return f"it is longer than {MAX_NAME_BYTES} bytes"
    if name.lower() in ("none", "なし") or _DEVICE.fullmatch(name.lower()):
        return "it is a reserved word"
    return ""


def directory_fault(directory: str) -> str:
    steps = directory.split("/")
    if not steps[0] or ".." in steps or directory[0] == "~" or ":" in directory or "\\" in directory:
        return "it must be a path inside the project, written with `/`"
    if steps[0].lower() in ("specs", "docs") or any(step.startswith(".") for step in steps):
        return "`specs`, `docs` and dot folders belong to the project itself"
    return next(filter(None, (name_fault(step.replace(" ", "-")) for step in steps)), "")


def is_version(name: str) -> bool:
    return _VERSION.fullmatch(name) is not None


def version_order(name: str) -> tuple[list[int], bool, list[tuple[bool, int, str]]]:
    """Semantic version precedence: a pre-release comes before its release."""
    core, _, early = name.partition("-")
    labels = [(False, int(label), "") if label.isdigit() else (True, 0, label) for label in early.split(".")]
    return [int(number) for number in core.split(".")], not early, labels
