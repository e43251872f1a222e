"""Releasing a version: each trunk moves to the verified commit, which is tagged.

A protected trunk is moved on the git host instead, between two runs.
"""

from collections.abc import Mapping
from datetime import date

from hora.base.errors import CheckFailed, HoraError
from hora.flow import preflight
from hora.flow.approval import require_frozen
from hora.flow.hosting import hand_over, merged_on_host, require_pushable
from hora.flow.hotfix.owed import owed_debts
from hora.flow.interview.numbering import misnumbering
from hora.flow.run import Product
from hora.flow.standing import SWEEP, Standing, is_released
from hora.flow.trunks import fetch_trunks, is_protected, pull_trunks, trunk_of, trunk_tip
from hora.flow.verify.verdict import Verification, verify
from hora.records.page import Entry
from hora.records.store import Store
from hora.records.task import unpack_commits
from hora.repos.branches import advance, require_clean
from hora.repos.git import Repo


def _require_swept(product: Product, merged: Mapping[str, str]) -> None:
    """A trunk that has held the swept files may have moved on since."""
    version, swept = product.spec.version, unpack_commits(product.standing.task(SWEEP).tick("18")["commits"])
    if not product.standing.accepted(SWEEP):
        raise CheckFailed(f"Version {version} is not accepted yet. Run `hora`.")
    for name, tip in product.tips().items():
        repo, trunk, moved = product.repos[name], trunk_of(product, name), trunk_tip(product, name)
        if not moved:
            raise HoraError(f"{repo.path} has no branch {trunk}, which .hora/tree/{name}.md names as its trunk.")
        if not tip.startswith(swept.get(name, "?")) or not (merged.get(name) or repo.contains(tip, moved)):
            raise CheckFailed(f"{name} has commits that the sweep has not seen. Run `hora`, then release.")
        if repo.resolve(f"refs/tags/{version}^{{commit}}") not in ("", merged.get(name) or tip):
            raise HoraError(f"{repo.path} has a tag {version} on another commit. Delete or rename it.")
        if not merged:
            require_clean(repo, trunk)
    if owed := owed_debts(product.store):
        raise CheckFailed("\n".join([*owed, f"{version} is not released while a hotfix's debt is open."]))


def _tag(repo: Repo, name: str, commit: str) -> None:
    if not repo.resolve(f"refs/tags/{name}"):
        repo.git("update-ref", f"refs/tags/{name}", commit, "")


def _record(verified: Verification, squashed: Mapping[str, str]) -> str:
    facts = [
        *(f"{name} at {tip}" for name, tip in verified.tips.items()),
        *verified.evidence,
        *verified.unchecked,
        *(f"waived by {waiver.by}: {waiver.what}" for waiver in verified.waivers),
    ]
    entries = [Entry(fact) for fact in facts] + [
        Entry(
            f"{name} reached its trunk as {commit}, which has the same files",
            {"repository": name, "accepted": verified.tips[name], "trunk": commit},
        )
        for name, commit in squashed.items()
    ]
    return f"# Release of {verified.version}, {date.today()}\n\n" + "".join(map(str, entries))


def _verified(product: Product, merged: Mapping[str, str]) -> Verification:
    _require_swept(product, merged)
    if fault := misnumbering(product.store, product.standing.whole_spec):
        raise CheckFailed(fault)
    verified = verify(product.store)
    if verified.gaps:
        gaps = "\n".join(f"{gap.id} {gap.text}".strip() for gap in verified.gaps)
        raise CheckFailed(f"{gaps}\n{verified.version} is not released, because it does not pass `hora verify`.")
    _require_swept(product, merged)  # A branch may have moved while the gates ran.
    return verified


def release(store: Store, *, push: bool = False) -> Verification:
    """Each step can be repeated, and the record comes last, so a release that was cut short is just run again."""
    with store.locked():
        require_frozen(store)
        standing = Standing.read(store)
        version = standing.version
        if is_released(store, version):
            raise HoraError(f"{version} is released. Start the next version with a new folder in specs/.")
        preflight.require_sound(standing.spec)
        product = Product(standing, preflight.origins_of(standing), store.cache / "gates", 0)
        require_pushable(product, push)
        unfetched = fetch_trunks(product, required=(protected := is_protected(product)))
        pull_trunks(product)
        merged = merged_on_host(product, product.tips()) if protected and standing.accepted(SWEEP) else {}
        verified, squashed = _verified(product, merged), dict[str, str]()
        verified.unchecked.extend(unfetched)
        if waiting := {name: verified.tips[name] for name, commit in merged.items() if not commit}:
            hand_over(product, product.release, waiting, "hora release", push=push)
        for name, tip in verified.tips.items():
            repo, trunk = product.repos[name], trunk_of(product, name)
            if not protected:
                advance(repo, trunk, repo.tip(trunk), tip)
            elif merged[name] != tip:
                squashed |= {} if repo.contains(merged[name], tip) else {name: merged[name]}
                _tag(repo, f"accepted/{version}", tip)  # The records name its commits, and the branch may be deleted.
            _tag(repo, version, merged.get(name, tip))
        store.write(f"acceptance/{version}/_release.md", _record(verified, squashed))
        store.commit(f"Release {version}", f"specs/{version}")
        _tag(store.repo, version, store.repo.resolve("HEAD"))
    return verified
