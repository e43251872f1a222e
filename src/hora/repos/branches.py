"""Moving or deleting a branch that a person may have checked out."""

from pathlib import Path

from hora.base.errors import NeedsPerson
from hora.repos.git import Repo


def checkout_of(repo: Repo, branch: str) -> Repo | None:
    for worktree in repo.run("worktree", "list", "--porcelain", "-z").stdout.split("\0\0"):
        lines = worktree.split("\0")
        if f"branch refs/heads/{branch}" in lines:
            return Repo(Path(lines[0].removeprefix("worktree ")))
    return None


def require_clean(repo: Repo, branch: str) -> None:
    checkout = checkout_of(repo, branch)
    if checkout and (paths := checkout.uncommitted()):
        raise NeedsPerson(
            f"{checkout.path} has uncommitted changes on {branch} ({', '.join(paths[:5])}), and accepted work is "
            "ready to land there. Commit or stash them, then run `hora` again."
        )


def advance(repo: Repo, branch: str, old: str, new: str) -> None:
    """Fast-forwards the branch, together with its checkout if it has one."""
    checkout = checkout_of(repo, branch)
    if checkout is None:
        repo.move(branch, new, old)
        return
    require_clean(repo, branch)
    done = checkout.run("merge", "--ff-only", "--quiet", "--no-verify-signatures", new, allow=(0, 1, 128))
    if done.returncode:
        raise NeedsPerson(
            f"Cannot bring {checkout.path} up to date: {done.stderr.strip()}\nMend that, then run `hora` again."
        )


def drop_if_merged(repo: Repo, branch: str, commit: str) -> None:
    """Deletes the branch, if the commit holds all of it and nobody has it checked out."""
    if (head := repo.tip(branch)) and repo.contains(commit, head) and not checkout_of(repo, branch):
        repo.git("update-ref", "-d", f"refs/heads/{branch}", head)
