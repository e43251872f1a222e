"""Setup: each repository is created from its origin, and the baseline is proved before any feature."""

import re
from collections import Counter
from dataclasses import replace

from hora.base.errors import CheckFailed, HoraError
from hora.flow.accept import old_faults, tests_that_ran
from hora.flow.fetching import fetch, ignore, note_remotes
from hora.flow.lane import Landed
from hora.flow.measuring import faults_of, measure_whole
from hora.flow.run import Event, Run
from hora.flow.standing import tasks_of
from hora.flow.trunks import trunk_of
from hora.records.adoption import Adoption
from hora.records.claims import ORIGINALS, keep_originals
from hora.records.landed import save_accepted_tests, save_baseline_faults
from hora.records.page import as_text
from hora.records.task import unpack_commits
from hora.spec.model import Repository
from hora.stack.boilerplate import add_layer, create_repository, layers_of, needs_of
from hora.stack.packs import Need, installed_packs


def _trunk(run: Run, repository: Repository) -> str:
    return trunk_of(run, repository.name) or Adoption.read(run.store).trunks.get(repository.directory, "")


def _fetch(run: Run, repository: Repository) -> bool:
    landings = (entry for task in tasks_of(run.standing) for entry in task.history(stage="land", outcome="passed"))
    landed = [commit for entry in landings if (commit := unpack_commits(entry["commits"]).get(repository.name))]
    if fetched := fetch(run.store, repository.directory, _trunk(run, repository), landed):
        run.tell(Event("passed", "fetched again", step=repository.directory))
    return fetched


def _values(run: Run, repository: Repository) -> dict[str, str]:
    words = re.sub(r"[\W_]+", " ", run.spec.project or run.store.root.name).strip()  # Safe in any file's syntax.
    values = {"project": words.replace(" ", "-").lower(), "title": words.title()}
    return values | {"repository": repository.name, "origin": repository.origin}


def _needs(run: Run) -> set[Need]:
    return needs_of(run.origins.get(run.standing.backend), jobs=any(feature.jobs for feature in run.spec.features))


def _create(run: Run, repository: Repository) -> None:
    root, folder = run.store.root, run.repos[repository.name].path
    if run.store.read(f"tree/{repository.name}.md") or run.origins[repository.name].adopted:
        raise HoraError(
            f"{folder} is missing, but the records say that it was set up, and name no remote. Clone it there again. "
            "A new one would not hold the accepted work."
        )
    if folder.exists() and any(folder.iterdir()):
        raise HoraError(f"{folder} holds files but is not a git repository. Move it away, or run `git init` in it.")
    origin, draft = run.origins[repository.name], run.store.cache / "new" / repository.name
    create_repository(root, origin, folder, draft, _values(run, repository), layers_of(origin, _needs(run)))
    run.tell(Event("passed", f"created from {repository.origin}", step=repository.directory))


def add_layers(run: Run) -> None:
    """Those that the spec has come to need since a repository was created. The next landing tests them."""
    packs = {f"pack:{pack.name}": pack for pack in installed_packs()}
    for repository in run.spec.repositories:
        repo, origin = run.repos[repository.name], run.origins[repository.name]
        draft, values = run.store.cache / "new" / repository.name, _values(run, repository)
        layers = layers_of(origin, _needs(run), packs[origin.source]) if origin.source in packs else {}
        for need, layer in layers.items():
            if need != "always" and add_layer(repo, run.release, origin, draft, values, layer):
                run.tell(Event("passed", f"added the boilerplate's layer for {need}", step=repository.directory))


def _open_release(run: Run, repository: Repository) -> None:
    """Cuts the release branch from the trunk."""
    repo = run.repos[repository.name]
    if not repo.tip(run.release):
        trunk = _trunk(run, repository) or repo.current_branch()
        # A git host may delete the branch once it is merged, and then a tag holds what was accepted.
        known = (f"refs/remotes/origin/{run.release}", f"refs/tags/accepted/{run.spec.version}")
        start = next(filter(None, map(repo.resolve, known)), "") or repo.tip(trunk)
        if not start:
            raise HoraError(f"{repo.path} has no branch with a commit checked out. Check out its trunk.")
        repo.move(run.release, start, "")


def _describe(run: Run, repository: Repository, evidence: list[str]) -> str:
    repo = run.repos[repository.name]
    tip, trunk = repo.tip(run.release), _trunk(run, repository) or repo.current_branch()
    folders = Counter(path.rpartition("/")[0] or "." for path in repo.files(tip))
    layout = "".join(f"- `{as_text(folder)}/`: {files}\n" for folder, files in sorted(folders.items())[:200])
    proved = "".join(f"- {as_text(line)}\n" for line in evidence)
    return (
        f"# {repository.name}\n\nOrigin: `{repository.origin}`\n\nTrunk: `{trunk}`\n\n"
        f"## Baseline\n\nMeasured at {tip[:12]}:\n\n{proved}\n## Files in each folder\n\n{layout}"
    )


async def _prove_baseline(run: Run, new: list[Repository]) -> None:
    run.tell(Event("working", "installing, and proving the baseline", step="Setup"))
    landed = Landed.now(run)
    adopted = frozenset(each.name for each in new if run.origins[each.name].adopted)
    async with run.lab.bench(landed.tips) as bench:
        verdicts = await measure_whole(run, bench, replace(landed.scope(run), taking_baseline=adopted), landed.tips)
    if faults := faults_of(verdicts):
        raise CheckFailed(
            f"The baseline fails before any feature is built. Mend {run.release} or the handbook.\n{faults}"
        )
    for repository in new:
        name = repository.name
        evidence = [verdict.evidence for verdict in verdicts if verdict.repository == name and verdict.evidence]
        save_accepted_tests(run.store, name, tests_that_ran(verdicts)[name])
        save_baseline_faults(run.store, name, old_faults(verdicts).get(name, ()))
        run.store.write(f"tree/{name}.md", _describe(run, repository, evidence))
        run.tell(Event("passed", "; ".join(evidence), step=f"Baseline of {name}"))


async def setup(run: Run) -> None:
    ignore(run.store, folders := [each.directory for each in run.spec.repositories])
    if keep_originals(run.store, run.standing.versions, run.repos):
        run.tell(Event("note", f"The earlier records' ticks are claims. Their text is kept in .hora/{ORIGINALS}/."))
    for repository in run.spec.repositories:
        if not run.repos[repository.name].exists and not _fetch(run, repository):
            _create(run, repository)
        _open_release(run, repository)
    if new := [each for each in run.spec.repositories if not run.store.read(f"tree/{each.name}.md")]:
        await _prove_baseline(run, new)
    # Going by the commit, and not by `new`, finishes a setup that was cut short.
    if unfinished := [name for name in run.repos if not run.store.repo.resolve(f"HEAD:.hora/tree/{name}.md")]:
        for repo in (run.repos[name] for name in unfinished if not run.origins[name].adopted):
            if repo.resolve("HEAD") == repo.tip(run.release):
                repo.git("symbolic-ref", "HEAD", f"refs/heads/{run.release}")
        run.store.commit(f"Set up {', '.join(unfinished)}")
    note_remotes(run.store, folders)
