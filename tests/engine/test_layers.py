"""A boilerplate's layers: a repository gets those that its spec needs, when it needs them."""

import json
import os
import shutil
from unittest import mock

import pytest
from fixture.honest import write
from fixture.project import HANDBOOK, RELEASE, SPEC, Project
from fixture.specs import feature, spec

from hora.base.errors import HoraError
from hora.flow import setup
from hora.flow.preview import previewing
from hora.stack import packs, processes

LAYERS = '[layers]\nalways = ["../shared"]\njobs = ["jobs"]\ngraphql = ["graphql"]\n'


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project.create(tmp_path / "jotter", spec(feature("notes")))
    shutil.copytree(project.root / "origins/backend", tmp_path / "tiny/boilerplate")
    files = {
        "tiny/pack.toml": f'name = "tiny"\nversion = "1"\n{LAYERS}',
        "tiny/boilerplate/GUIDE.md": "Serve it.\n",
        "tiny/boilerplate/needs.json": '{"packages": {"web": 1}}',
        "shared/shared.txt": "For any pack.\n",
        "tiny/graphql/graphql.txt": "A client.\n",
        "tiny/jobs/queue.txt": "The queue of the-project.\n",
        "tiny/jobs/GUIDE.md.more": "Start the worker.\n",
        "tiny/jobs/needs.json.more": '{"packages": {"queue": 2}}',
    }
    write(tmp_path, files)
    project.write({HANDBOOK: ('"origins/backend"', '"pack:tiny"')})
    for module in (packs, setup):
        monkeypatch.setattr(module, "installed_packs", lambda: [packs.pack_named(str(tmp_path / "tiny"))])
    return project


def test_a_layer_comes_once_the_spec_needs_it_and_keeps_what_is_there(project):
    project.run(phases=["setup"])
    assert {"shared.txt", "queue.txt", "graphql.txt"} & set(project.backend.files(RELEASE)) == {"shared.txt"}
    project.commit({"GUIDE.md": "Serve the-project, our way.\n"})

    project.write({SPEC: spec(feature("notes", job=True))})
    project.approve()
    project.run(phases=["setup"])

    folder, tip = project.backend.path, project.backend.tip(RELEASE)
    assert (folder / "queue.txt").read_text() == "The queue of jotter.\n"
    assert (folder / "GUIDE.md").read_text() == "Serve the-project, our way.\nStart the worker.\n"
    assert json.loads((folder / "needs.json").read_text()) == {"packages": {"web": 1, "queue": 2}}
    project.run(phases=["setup"])
    assert project.backend.tip(RELEASE) == tip


@pytest.mark.parametrize("job", [False, True])
def test_a_preview_starts_a_worker_only_for_a_job(project, monkeypatch, job):
    project.write({SPEC: spec(feature("notes", job=job))})
    project.approve()
    project.run(phases=["setup"])
    monkeypatch.setattr(os, "environ", dict(os.environ))  # A preview clears it.
    with (
        mock.patch.object(processes, "background", wraps=processes.background) as started,
        previewing(project.standing.store, processes.free_port()),
    ):
        assert ("worker" in [call.args[1] for call in started.call_args_list]) == job


def test_a_repository_with_a_queue_from_before_layers_is_left_alone(project):
    project.run(phases=["setup"])
    project.commit({"queue.txt": "An older queue.\n"})
    tip = project.backend.tip(RELEASE)

    project.write({SPEC: spec(feature("notes", job=True))})
    project.approve()
    project.run(phases=["setup"])

    assert project.backend.tip(RELEASE) == tip


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"pack.toml": ("../shared", "../gone")}, "gone is not a folder"),
        ({"pack.toml": ("jobs =", "job =")}, "layers.job"),
        ({"../shared/needs.json.more": "{"}, "cannot be added to needs.json"),
    ],
)
def test_a_faulty_layer_is_named(project, tmp_path, change, said):
    write(tmp_path / "tiny", change)
    with pytest.raises(HoraError, match=said):
        project.run(phases=["setup"])
    assert not project.backend.exists
