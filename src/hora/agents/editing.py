"""Makes one change to a file for a worker. It is run as a script in the sandbox, where a link leads nowhere else."""

import json
import sys
from pathlib import Path


def _change(how: str, change: dict[str, str]) -> str | None:
    path = Path(change["path"])
    if how == "write":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(change["content"].encode())
        return None
    before, old = path.read_bytes(), change["old"].encode()
    if (times := before.count(old)) != 1:
        return f"The old text stands {times} times in {path}, so nothing was changed."
    path.write_bytes(before.replace(old, change["new"].encode()))
    return None


if __name__ == "__main__":
    try:
        sys.exit(_change(sys.argv[1], json.loads(Path(sys.argv[2]).read_bytes())))
    except (OSError, UnicodeError) as error:
        sys.exit(str(error))
