"""Work on a text is shared between loads, and never outlives a change to anything that the spec is read from."""

from fixture.honest import write
from fixture.specs import SPECS, feature

from hora.records.aliases import add_alias
from hora.records.store import Store
from hora.spec.resolve import load


def test_a_second_load_sees_every_change(tmp_path):
    main, linked = "specs/1.0.0/spec.md", "specs/1.0.0/tags/spec.md"
    write(tmp_path, {main: SPECS["solo"] + "\nSee [tags](tags/spec.md).\n", "specs/1.1.0/spec.md": "# Later\n"})
    first = load(tmp_path, "1.1.0")
    assert load(tmp_path, "1.1.0") is first and "does not exist" in str(first.problems)

    write(tmp_path, {linked: feature("tags")})
    assert not load(tmp_path, "1.1.0").problems
    for file, name in ((main, "notes"), (linked, "tags")):
        write(tmp_path, {file: ("is listed", "is shown")})
        item = load(tmp_path, "1.1.0").feature(name).criteria[0]
        assert "is shown" in item.text

    add_alias(Store(tmp_path), "1.0.0", item.text, item.id, "ac_000000", "A person")
    assert load(tmp_path, "1.1.0").feature("tags").criteria[0].id == "ac_000000"
