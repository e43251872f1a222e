"""Protected trunks: work reaches them through a merge on the git host, which is recognised by its content."""

from collections.abc import Mapping
from typing import NoReturn

from hora.base.errors import HoraError, NeedsPerson
from hora.flow.run import Product
from hora.flow.trunks import is_protected, remote_of, trunk_of


def require_pushable(product: Product, push: bool) -> None:
    if push and not is_protected(product):
        raise HoraError(
            "--push is for trunks that take work only through the git host. If yours do, set "
            "`protected_trunks = true` in .hora/settings.toml. Otherwise leave it out, and push the trunks afterwards."
        )


def merged_on_host(product: Product, commits: Mapping[str, str]) -> dict[str, str]:
    """For each repository, the commit of its trunk that has the same files, or nothing."""
    return {name: remote_of(product, name).holding(trunk_of(product, name), tip) for name, tip in commits.items()}


def hand_over(product: Product, branch: str, commits: Mapping[str, str], command: str, *, push: bool) -> NoReturn:
    """Pushes the branch if that was asked for, and says what is left for the person to do."""
    lines, unpushed = [], False
    for name, commit in commits.items():
        remote = remote_of(product, name)
        if push:
            remote.push(branch, commit)
        unpushed |= not (pushed := remote.tip(branch) == commit)
        state = f"is on {remote.name}" if pushed else "is not pushed"
        lines.append(f"  {name}: {branch} at {commit[:12]} {state}, and {trunk_of(product, name)} does not hold it yet")
    first = f"Push with `{command} --push`. " if unpushed else ""
    then = f"{first}Merge each on the git host, squashed or not, then run `{command}` again."
    raise NeedsPerson("\n".join([f"{branch} has passed its gates, and the trunks are protected.", *lines, then]))
