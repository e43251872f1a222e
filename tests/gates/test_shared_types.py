"""A later version of one feature changes a type that another feature's fragment has too."""

import json
from copy import deepcopy

import pytest

from hora.gates.api.documents import endpoints, join, named
from hora.gates.api.drafts import draft_problems
from hora.gates.api.endpoint import Answer, json_content
from hora.gates.api.meaning import facts_of
from hora.spec.model import Feature, Operation

KINDS = {"Int": ("integer", 1), "String": ("string", "new")}
COST, PAGE = {"id": "Int!", "memo": "String!"}, {"size": "Int!"}


def example(fields):
    return {name: KINDS[kind.strip("!")][1] for name, kind in fields.items()}


def graphql(name, cost=COST, page=PAGE, rows=1):
    cost_sdl, page_sdl = (" ".join(f"{key}: {kind}" for key, kind in each.items()) for each in (cost, page))
    sdl = f"type Cost {{ {cost_sdl} }} input Page {{ {page_sdl} }} type Query {{ {name}(page: Page!): [Cost!]! }}"
    about = {"public": True, "codes": [], "arguments": {"page": example(page)}, "result": [example(cost)] * rows}
    return {"graphql": sdl, "path": "/api/graphql", "operations": {name: about}}


def openapi(name, cost=COST, page=PAGE, rows=1):
    def schema(fields):
        properties = {key: {"type": KINDS[kind.strip("!")][0]} for key, kind in fields.items()}
        required = [key for key, kind in fields.items() if "!" in kind]
        return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}

    def content(schema, value):
        return {"content": {"application/json": {"schema": schema, "example": value}}}

    listed = content({"type": "array", "items": {"$ref": "#/components/schemas/Cost"}}, [example(cost)] * rows)
    sent = content({"$ref": "#/components/schemas/Page"}, example(page))
    operation = {"operationId": name, "security": [], "requestBody": sent, "responses": {"200": listed}}
    components = {"schemas": {"Cost": schema(cost), "Page": schema(page)}}
    return {"openapi": "3.1.0", "paths": {f"/{name}": {"post": operation}}, "components": components}


def problems(name, draft, landed, **others):
    feature = Feature(name, "", "", operations=(Operation(name, "query", "anyone"),))
    return "\n".join(draft_problems(feature, draft, others, "graphql" in draft, landed))


WIDER = {"cost": COST | {"status": "String!"}, "page": PAGE | {"after": "Int"}}
pytestmark = pytest.mark.parametrize("form", [graphql, openapi])


def test_a_feature_may_add_to_a_type_that_it_has_landed_with(form):
    wide, narrow = form("costs", **WIDER), form("month")
    assert problems("costs", wide, form("costs"), month=narrow) == ""
    assert problems("costs", wide, wide, month=narrow) == problems("month", narrow, narrow, costs=wide) == ""
    assert problems("later", form("later", **WIDER), {}, costs=wide, month=narrow) == ""


@pytest.mark.parametrize("order", [1, -1])
def test_the_joined_contract_has_the_new_field_everywhere(form, order):
    fragments = [form("costs", **WIDER), form("month")][::order]
    before = deepcopy(fragments)
    month = named(endpoints(join(fragments)), "month")
    shown = json_content(month.responses["200"])["example"]
    assert facts_of(month)["response 200[].status"] == "string, required"
    assert shown == [{"id": 1, "memo": "new", "status": "new"}]
    assert month.answer_misfit(Answer(200, shown), whole=True) == ""
    assert json.dumps(fragments) == json.dumps(before)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"cost": {"id": "Int!"}}, "Cost.memo is string, required there, and nothing here"),
        ({"cost": COST | {"id": "String!"}}, "Cost.id is integer, required there, and string, required here"),
        ({"page": PAGE | {"after": "Int!"}}, "after, which its callers do not send"),
        (WIDER | {"rows": 0}, "'status' is a required property"),
    ],
    ids=["dropped", "retyped", "a required input", "no example"],
)
def test_a_change_that_would_break_the_other_feature_is_refused(form, change, said):
    found = problems("costs", form("costs", **change), form("costs"), month=form("month"))
    assert (found.startswith("#month already has"), said in found) == (True, True), found


def test_a_new_feature_neither_adds_to_a_type_nor_takes_it_in_part(form):
    assert "Cost.status is nothing there" in problems("new", form("new", **WIDER), {}, month=form("month"))
    wide = form("costs", **WIDER)
    assert "and nothing here" in problems("new", form("new"), {}, month=form("month"), costs=wide)
