"""What stands between the release branches and shipping."""

from dataclasses import dataclass

from hora.base.text import digest


@dataclass(frozen=True)
class Gap:
    text: str
    id: str = ""  # Only where a person may rightly accept it.


def waivable(text: str, *identity: str) -> Gap:
    """A waiver covers exactly `identity`, so that a further change is a new gap."""
    return Gap(text, "g_" + digest(*identity, length=6))
