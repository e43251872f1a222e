"""The example project, which ships with a recording of a model building it."""

import shutil
from importlib.resources import files
from pathlib import Path

from hora.base.errors import CheckFailed, HoraError
from hora.base.files import read_text, write_text
from hora.flow import preflight
from hora.flow.init import init

EXAMPLE = Path(str(files("hora") / "example"))
RECORDING = EXAMPLE / "recording"
_SETTINGS = '# The demo plays back a recording. To go on with a model, change this to "claude".\nagent = "replay"\n'
_MARK = ".hora/demo"


def is_demo(root: Path) -> bool:
    return (root / _MARK).exists()


def require_example(spec_text: str) -> None:
    if spec_text != read_text(EXAMPLE / "specs/1.0.0/spec.md"):
        raise CheckFailed("The recorded interview does not end with the example's spec, which the build was made from.")


def prepare(root: Path) -> None:
    """Makes the project beside `root` and moves it there whole. One that is there already is left as it is."""
    if is_demo(root):
        return
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise HoraError(f"{root} is in use, and is not a Hora demo. Name a new or empty folder.")
    preflight.require(preflight.probe_machine(preflight.shipped_origins()))
    draft = root.with_name(f".{root.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    shutil.copytree(EXAMPLE / "specs", draft / "specs")
    (draft / "specs/1.0.0/spec.md").unlink()  # The recorded interview writes it.
    write_text(draft / ".hora/settings.toml", _SETTINGS)
    write_text(draft / _MARK, "Made by `hora demo`.\n")
    init(draft)
    if not root.exists():
        draft.rename(root)
        return
    for entry in sorted(draft.iterdir(), key=lambda path: path.name == ".hora"):  # A shell may be standing in it.
        entry.rename(root / entry.name)
    draft.rmdir()
