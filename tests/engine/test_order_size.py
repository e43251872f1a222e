"""A stage that only looks things up in the contract or the design gets them as files, and the others in the order."""

import json


def test_what_a_stage_only_looks_up_is_beside_its_order(at):
    project, beside = at("notes/9", "app"), {}

    def look(name):
        async def read(order):
            beside[name] = (order.bench / name).read_text()

        return read

    project.on("notes/12-components-1", do=look("contract.json"))
    project.on("notes/14-client-1", do=look("design.md"))
    project.run("notes/14", lanes=1)
    components, client = (project.order(f"notes/{key}-1") for key in ("12-components", "14-client"))
    store = project.standing.store

    assert "<contract" not in components.task
    assert f"binds you too. Read what bears on your work in `{components.bench}/contract.json`" in components.task
    assert "/api/notes" in json.loads(beside["contract.json"])["paths"]
    assert "<contract" in client.task

    design = store.read("designs/1.0.0/notes.frontend.md")
    assert design.strip() in components.task
    assert design.strip() not in client.task
    assert f"{client.bench}/design.md" in client.task
    assert beside["design.md"] == design
