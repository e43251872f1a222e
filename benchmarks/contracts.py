"""The engine's and the gates' work on a large product's contracts, in either format."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fixture import honest

from hora.gates.api.documents import endpoints, join, serving
from hora.gates.api.drafts import draft_problems
from hora.gates.api.endpoint import Answer, Document, json_content
from hora.spec.model import Feature, Operation


def _graphql_fragment(name: str) -> Document:
    sdl = f"""
        type Query {{ show_{name}: List_{name}! }}
        type Mutation {{ add_{name}(input: New_{name}!): Item_{name}! }}
        input New_{name} {{ text: String! }}
        type Item_{name} {{ id: Int!, text: String! }}
        type List_{name} {{ items: [Item_{name}!]! }}
    """
    item, about = {"id": 1, "text": "A"}, {"public": True, "codes": ["blank"]}
    operations = {
        f"show_{name}": about | {"result": {"items": [item]}},
        f"add_{name}": about | {"arguments": {"input": {"text": "A"}}, "result": item},
    }
    return {"graphql": sdl, "path": "/graphql", "operations": operations}


FORMATS: dict[str, Callable[[str], Document]] = {"OpenAPI": honest.fragment, "GraphQL": _graphql_fragment}


def time_contracts(_: Path, kind: str, features: int) -> dict[str, list[float]]:
    """The processor time of each piece of work: the first time in a process, and the second."""
    fragments, times = {f"f{n}": FORMATS[kind](f"f{n}") for n in range(features)}, {}

    def twice(name: str, work: Callable[[], Any]) -> Any:
        for _ in range(2):
            started, result = time.process_time(), work()
            times.setdefault(name, []).append(time.process_time() - started)
        return result

    draft = FORMATS[kind]("new")
    declared = (Operation(e.name, "mutation" if e.body else "query", "anyone") for e in endpoints(draft))
    feature = Feature("new", "New", "", operations=tuple(declared))
    assert not twice("Checking a draft", lambda: draft_problems(feature, draft, fragments, kind == "GraphQL"))
    whole = twice("Joining", lambda: join(fragments.values()))
    known = twice("Listing the operations", lambda: endpoints(whole))
    last = next(each for each in reversed(known) if "200" in each.responses)
    request, answer = last.request(last.path, {}), Answer(200, json_content(last.responses["200"])["example"])
    assert not twice("Checking one answer", lambda: serving(known, *request).answer_misfit(answer))
    return times
