"""Releasing a version: each trunk moves to the verified commit, which is tagged. Nothing is pushed."""

from datetime import date

from hora.base.errors import CheckFailed, HoraError
from hora.flow import preflight
from hora.flow.approval import require_frozen
from hora.flow.interview.numbering import misnumbering
from hora.flow.run import Product
from hora.flow.standing import SWEEP, Standing, is_released
from hora.flow.trunks import trunk_of
from hora.flow.verify.verdict import Verification, verify
from hora.records.page import as_text
from hora.records.store import Store
from hora.records.task import unpack_commits
from hora.repos.branches import advance, require_clean
from hora.repos.git import Repo


def _require_swept(product: Product) -> None:
    swept = unpack_commits(product.standing.task(SWEEP).tick("18")["commits"])
    if not product.standing.accepted(SWEEP):
        raise CheckFailed(f"Version {product.spec.version} is not accepted yet. Run `hora`.")
    for name, tip in product.tips().items():
        repo, trunk = product.repos[name], trunk_of(product, name)
        if not repo.tip(trunk):
            raise HoraError(f"{repo.path} has no branch {trunk}, which .hora/tree/{name}.md names as its trunk.")
        if not tip.startswith(swept.get(name, "?")) or not repo.contains(tip, repo.tip(trunk)):
            raise CheckFailed(f"{name} has commits that the sweep has not seen. Run `hora`, then release.")
        if repo.resolve(f"refs/tags/{product.spec.version}^{{commit}}") not in ("", tip):
            raise HoraError(f"{repo.path} has a tag {product.spec.version} on another commit. Delete or rename it.")
        require_clean(repo, trunk)


def _tag(repo: Repo, version: str, commit: str) -> None:
    if not repo.resolve(f"refs/tags/{version}"):
        repo.git("update-ref", f"refs/tags/{version}", commit, "")


def _record(verified: Verification) -> str:
    facts = [
        *(f"{name} at {tip}" for name, tip in verified.tips.items()),
        *verified.evidence,
        *verified.unchecked,
        *(f"waived by {waiver.by}: {waiver.what}" for waiver in verified.waivers),
    ]
    return f"# Release of {verified.version}, {date.today()}\n\n" + "".join(f"- {as_text(fact)}\n" for fact in facts)


def release(store: Store) -> Verification:
    """Each step can be repeated, and the record comes last, so a release that was cut short is just run again."""
    with store.locked():
        require_frozen(store)
        standing = Standing.read(store)
        version = standing.version
        if is_released(store, version):
            raise HoraError(f"{version} is released. Start the next version with a new folder in specs/.")
        preflight.require_sound(standing.spec)
        product = Product(standing, preflight.origins_of(standing), store.cache / "gates", 0)
        _require_swept(product)
        if fault := misnumbering(store, standing.spec):
            raise CheckFailed(fault)
        verified = verify(store)
        if verified.gaps:
            gaps = "\n".join(f"{gap.id} {gap.text}".strip() for gap in verified.gaps)
            raise CheckFailed(f"{gaps}\n{version} is not released, because it does not pass `hora verify`.")
        _require_swept(product)  # A branch may have moved while the gates ran.
        for name, tip in verified.tips.items():
            repo, trunk = product.repos[name], trunk_of(product, name)
            advance(repo, trunk, repo.tip(trunk), tip)
            _tag(repo, version, tip)
        store.write(f"acceptance/{version}/_release.md", _record(verified))
        store.commit(f"Release {version}", f"specs/{version}")
        _tag(store.repo, version, store.repo.resolve("HEAD"))
    return verified
