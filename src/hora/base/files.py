"""Reading text, and writing it so that a crash leaves the old file or the new one."""

import os
from pathlib import Path

from hora.base.errors import HoraError

MAX_BYTES = 20_000_000


def read_text(path: Path) -> str:
    """The file as UTF-8, without a byte-order mark and with `\\n` line ends."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise HoraError(f"{path} is larger than {MAX_BYTES // 1_000_000} MB. Split it into smaller files.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise HoraError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None
    except OSError as error:
        raise HoraError(f"Cannot read {path}: {error.strerror}.") from None


def write_text(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise HoraError(f"Cannot write {path}: {error.strerror}. The file is as it was.") from None
