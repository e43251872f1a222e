"""A field that one feature adds to a shared type, from the draft to `hora verify`."""

import json

import pytest
from fixture.honest import fragment
from fixture.project import RELEASE

from hora.flow.verify.verdict import verify
from hora.records.store import Store


def sharing(name, size=False):
    drafted = fragment(name, size=size)
    item = drafted["paths"][f"/api/{name}"]["post"]["responses"]["201"]["content"]["application/json"]["schema"]
    text = json.dumps(drafted).replace(json.dumps(item), '{"$ref": "#/components/schemas/Item"}')
    return json.loads(text) | {"components": {"schemas": {"Item": item | {"additionalProperties": False}}}}


@pytest.mark.full
def test_the_other_feature_stays_accepted_and_its_operations_are_audited_again(at):
    project = at("done", "siblings")
    project.write({f".hora/contracts/1.0.0/{name}.json": sharing(name) for name in ("notes", "tags")})
    changed = project.standing.features["notes"].text.replace("201 the item", "201 the item, with its `size`")
    project.write({".hora/acceptance/1.0.0/_release.md": "Released\n", "specs/1.1.0/spec.md": changed})
    project.backend.git("branch", "--force", project.repo.setting("init.defaultBranch") or "main", RELEASE)
    project.approve()
    project.on("notes/*-contract-*", report={"contract": sharing("notes", size=True)})
    exported = {f"app/{name}.json": fragment(name, size=True)["paths"] for name in ("notes", "tags")}
    project.on("notes/03-schemas-1", write={"app/notes.json": exported["app/notes.json"]})
    project.on("notes/03-schemas-2", idle=True, write=exported)
    project.on("notes/06-api-1", write={"app/tags.py": ("bool(row[2])", 'bool(row[2]), "size": len(row[1])')})
    project.run()
    assert "GET /api/tags, response 200.items[].size: the contract has" in project.order("notes/03-schemas-2").task
    assert "`GET /api/tags`" in project.order("notes/08-audit-1").task
    assert not [key for key in project.keys if key.startswith("tags/")]
    assert verify(Store(project.root)).gaps == []
