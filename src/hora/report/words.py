"""What the report may repeat of a record's text. It is sent to people who may not see the code or its secrets."""

import re

from hora.base.text import one_line

_HIDDEN, _CODE = "[hidden]", "[code left out]"
_FENCE = re.compile(r"(```|~~~).*?(?:\1|\Z)", re.DOTALL)
_SPAN = re.compile(r"`([^`]*)`")
_STATEMENT = re.compile(r"\s[-+*/|&!=<>:]*=>?\s|;|\w\([^)]|.{81}")
_SCANNED = re.compile(r"((?:^|\s)\S+:\d+: [^\s:]+): .*")  # A scanner may quote the secret that it found.
_SECRET = re.compile(
    r"""(?P<kept>://[^\s/:@]{0,100}:)[^\s/@]+(?=@)
      | (?P<named>(?:passw(?:or)?d|secret|token|api[_-]?key|private[_-]?key)\w{0,20}["']?
            (?:=|\s=\s|\s?:\s?(?=["']|\S*\d)|\s(?:is\s)?(?=["'])))(?:"[^"]*"|'[^']*'|[^\s`]+)
      | (?P<scheme>\bBearer\s)(?=\S*\d)[\w.~+/=-]{8,}
      | -----BEGIN\s[^-]*-----.*?(?:-----END\s[^-]*-----|\Z)
      | \b(?:[sr]k[-_]|gh[pousr]_|github_pat_|xox[a-z]-|AKIA|AIza|eyJ)(?=\S*\d)[\w.-]{14,}
      | \b(?=[a-z+]*\d)[a-z0-9+]{32,}=*""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


def masked(text: str) -> str:
    """Without what looks like a secret."""
    return _SECRET.sub(lambda found: (found["kept"] or found["named"] or found["scheme"] or "") + _HIDDEN, text)


def prose(text: str, limit: int = 1500) -> str:
    """What a reviewer or a person wrote, without the code that it quotes. Names in backticks stay."""
    line = one_line(_FENCE.sub(_CODE, text), 4 * limit)
    line = _SPAN.sub(lambda span: _CODE if _STATEMENT.search(span[1]) else span[0], _SCANNED.sub(r"\1", line))
    return one_line(masked(line), limit)


def gist(failure: str) -> str:
    """What failed. A tool's own output follows a colon, and is left out."""
    head = re.match(r"(?:f_\w{6} .*|.*?(?=:\s|:$|$))", failure.strip(), re.MULTILINE)
    return prose(head[0] if head else "", 240)


def reason(text: str) -> str:
    """Why work went back, which is either in someone's words or in a tool's."""
    where, said = found.groups() if (found := re.fullmatch(r"(Back to .*?: )(.*)", text)) else ("", text)
    if landing := re.match(r"Acceptance failed on [^.]*\. \S+: ", said):
        return where + landing[0] + gist(said[landing.end() :])
    written = re.match(r"f_\w{6}: |Checkpoint \d+ |Withdrawn|The spec ", said)
    return where + (prose(said) if written else gist(said))


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60:,} h {minutes % 60} min"
    return f"{minutes} min" + f" {rest} s" * bool(rest) if minutes else f"{rest} s"


def share(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{100 * part // whole}%"
