"""Reading what a person handed over, in whatever form it came."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from hora.base.errors import HoraError
from hora.base.files import MAX_BYTES, read_text, write_text
from hora.base.text import digest, one_line, plain
from hora.records.store import Store

FOLDERS = ("sources", "request", "annex")
MAX_FILES = 200
_MAX_UNPACKED = 5 * MAX_BYTES
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_OFFICE = (".docx", ".xlsx")


@dataclass(frozen=True)
class Piece:
    name: str  # Within the version's folder.
    path: Path
    text: str = ""
    visual: bool = False  # A model should look at the file itself.
    unreadable: str = ""  # Why, if it is.


def material_files(store: Store, version: str) -> list[Path]:
    folder = store.root / "specs" / version
    found = [
        path
        for name in FOLDERS
        for path in sorted((folder / name).rglob("*"))
        if (path.is_symlink() or not path.is_dir())
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
    if len(found) > MAX_FILES:
        raise HoraError(f"{folder} holds {len(found)} files, and {MAX_FILES} is the limit. Keep those that matter.")
    return found


def read_material(store: Store, version: str) -> list[Piece]:
    pieces = []
    for path in material_files(store, version):
        name, suffix = path.relative_to(store.root / "specs" / version).as_posix(), path.suffix.lower()
        try:
            pieces.append(Piece(name, path, plain(_text(store, path, suffix)), suffix in (*_IMAGES, ".pdf")))
        except (HoraError, OSError, zipfile.BadZipFile) as error:
            pieces.append(Piece(name, path, unreadable=one_line(getattr(error, "strerror", "") or str(error), 200)))
    return pieces


def _text(store: Store, path: Path, suffix: str) -> str:
    if not path.is_file() or not path.resolve().is_relative_to(store.root.resolve()):
        raise HoraError("It is not a file inside the project. Copy the file itself in.")
    if path.stat().st_size > MAX_BYTES:
        raise HoraError(f"It is larger than {MAX_BYTES // 1_000_000} MB. Hand over the part that matters.")
    data = path.read_bytes()
    if suffix in _IMAGES:
        if not data.startswith((b"\x89PNG", b"\xff\xd8", b"GIF8", b"RIFF")):
            raise HoraError("It is not the image that its name says. Export it again.")
        return ""
    if suffix in _OFFICE:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED:
                raise HoraError(f"It unpacks to more than {_MAX_UNPACKED // 1_000_000} MB.")
    elif suffix == ".pdf":
        if b"%PDF" not in data[:1024]:
            raise HoraError("It is not the PDF that its name says. Export it again.")
    else:
        return _decoded(data)
    cached = store.cache / "material" / f"{digest(suffix, data)}.md"
    if not cached.exists():
        write_text(cached, _converted(path, suffix))
    return read_text(cached)


def _decoded(data: bytes) -> str:
    from bs4 import UnicodeDammit

    if "\0" in (text := UnicodeDammit(data, user_encodings=["utf-8"]).unicode_markup or ""):
        raise HoraError("Hora reads text, .docx, .xlsx, PDF, PNG, JPEG, GIF and WebP. Save it as one of those.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _converted(path: Path, suffix: str) -> str:
    from markitdown import MarkItDown, MarkItDownException, converters

    # One converter only. With them all, a damaged document would be passed off as plain text.
    kinds = {".docx": converters.DocxConverter, ".xlsx": converters.XlsxConverter, ".pdf": converters.PdfConverter}
    reader = MarkItDown(enable_builtins=False)
    reader.register_converter(kinds[suffix]())
    try:
        return reader.convert_local(path).markdown
    except (MarkItDownException, ValueError):
        raise HoraError("It is damaged or locked. Save it again.") from None
