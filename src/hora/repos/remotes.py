"""A repository's git host."""

from dataclasses import dataclass

from hora.repos.git import Repo


@dataclass(frozen=True)
class Remote:
    repo: Repo
    name: str

    @classmethod
    def of(cls, repo: Repo, branch: str) -> "Remote":
        name = repo.setting(f"branch.{branch}.remote")
        return cls(repo, name if name not in ("", ".") else "origin")

    @property
    def exists(self) -> bool:
        return bool(self.repo.setting(f"remote.{self.name}.url"))

    def tip(self, branch: str) -> str:
        """As it was when it was last fetched or pushed."""
        return self.repo.resolve(f"refs/remotes/{self.name}/{branch}")

    def _mapping(self, branch: str) -> str:
        return f"+refs/heads/{branch}:refs/remotes/{self.name}/{branch}"

    def fetch(self, branch: str) -> None:
        self.repo.git(
            "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", self.name, self._mapping(branch)
        )

    def push(self, branch: str, commit: str) -> None:
        """That branch alone, and never by force."""
        self.repo.git("push", "--quiet", "--no-follow-tags", "--", self.name, f"{commit}:refs/heads/{branch}")
        self.repo.git("update-ref", f"refs/remotes/{self.name}/{branch}", commit)

    def holding(self, branch: str, commit: str) -> str:
        """The first commit at which the branch had exactly the files of `commit`, since the two parted.

        A merge, a squash and a rebase all give one. No name or message counts for anything.
        """
        repo, tip = self.repo, self.tip(branch)
        base = tip and repo.run("merge-base", tip, commit, allow=(0, 1)).stdout.strip()
        if not base:
            return ""
        rows = repo.git("rev-list", "--first-parent", "--no-commit-header", "--format=%H %T", tip, "--").split("\n")
        since = {base, *repo.git("rev-list", "--first-parent", tip, f"^{base}", "--").split()}
        tree, pairs = repo.tree(commit), (row.split() for row in reversed(rows))
        return next((each for each, files in pairs if files == tree and each in since), "")
