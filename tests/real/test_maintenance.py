"""Life after the example's release, on the real stacks. Every gate is live, and every worker is scripted."""

import shutil

import pytest
from fixture.honest import write
from fixture.hotfixing import admitting, hotfix, mark_of, record, trunk
from fixture.project import Project

from hora.base.errors import CheckFailed
from hora.flow.release import release
from hora.records.store import Store

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("real")]

NEXT, SERVICE = "release/1.1.0", "app/features/lost_and_found/service.py"
BUG = ("order_by(FoundItem.id.desc()))", "order_by(FoundItem.id.desc()).limit(25))")
TEST = "tests/criteria/lost_and_found/test_long_list.py"
LONG_LIST = """\
from tests.criteria.lost_and_found.helpers import listed, post


def test_{mark}_every_item_is_listed(sign_in):
    member = sign_in("member")
    posted = [post(member, f"Glove {{number}}") for number in range(30)]
    assert listed(member)[:30] == posted[::-1]
"""
COUNTED = """\
def test_{mark}_the_list_has_a_total(sign_in):
    assert "total" in sign_in("member").get("/api/found-items").json()
"""
TOTAL = {"app/features/lost_and_found/schemas.py": ("list[FoundItemOut]\n", "list[FoundItemOut]\n    total: int = 0\n")}

SPEC = """\
## Seat count
<!-- id: seats -->
<!-- target: backend -->
<!-- depends: room-booking -->

### Operations
<!-- operations -->

| method | path | request | response | caller |
|---|---|---|---|---|
| GET | `/api/seats` | - | 200 `seats` | any signed-in account |

### Use cases
<!-- usecases -->

- a member looks up how many seats the office has

### Acceptance criteria
<!-- acceptance -->

- the seats of all rooms are added up
"""
ROUTER = "app/features/seats/router.py"
ROUTES = """\
from sqlalchemy import select

from app.core.http import Db, api_router
from app.core.schemas import Schema
from app.features.room_booking.models import Room
from app.shared.auth import CurrentUser

router = api_router()


class SeatCount(Schema):
    seats: int


@router.get("/api/seats")
def count_seats(_account: CurrentUser, db: Db) -> SeatCount:
    return SeatCount(seats=len(db.scalars(select(Room.seats)).all()))
"""
SEATS = 'def test_{id}_seats(sign_in):\n    assert sign_in("member").get("/api/seats").json() == {{"seats": 22}}\n'


def answer(example, **more):
    types = {key: {"type": "integer" if isinstance(value, int) else "string"} for key, value in example.items()}
    schema = {"type": "object", "required": list(example), "properties": types}
    return {"description": "-", "content": {"application/json": {"schema": schema, "example": example}}, **more}


def script_the_next_version(project):
    seats = project.standing.features["seats"]
    refused = answer({"code": "unauthenticated", "message": "Sign in."}, **{"x-codes": ["unauthenticated"]})
    responses = {"200": answer({"seats": 1}), "401": refused}
    contract = {
        "openapi": "3.1.0",
        "paths": {
            "/api/seats": {"get": {"operationId": "seats", "security": [{"session": []}], "responses": responses}}
        },
        "components": {"securitySchemes": {"session": {"type": "apiKey", "in": "cookie", "name": "session"}}},
    }
    walked = {"id": seats.use_cases[0].id, "holds": True, "reason": "Seen."}
    scripts = {
        "00-contract": {"report": {"contract": contract}},
        "02-walk": {"report": {"items": [walked | {"steps": [{"step": "looks", "via": "GET /api/seats"}]}]}},
        "03-schemas": {"write": {ROUTER: ROUTES, "app/features/seats/__init__.py": ""}},
        "05-modules": {"report": {"pieces": [{"name": "auth", "path": "app/shared/auth.py", "new": False}]}},
        "06-tests": {"write": {"tests/criteria/seats/test_seats.py": SEATS.format(id=seats.criteria[0].id)}},
        "06-api": {"write": {ROUTER: ("seats=len(", "seats=sum(")}},
        "09-use-cases": {"write": {"tests/live/seats/test_seats_live.py": SEATS.format(id=seats.use_cases[0].id)}},
    }
    for key, script in scripts.items():
        project.on(f"seats/{key}-1", idle=True, **script)


def script_a_hotfix(project, number, path, test, fix):
    def reproduce(order):
        write(order.folder, {path: test.format(mark=mark_of(order))})

    project.on(f"hotfix-{number}/01-*", idle=True, report=admitting(features=["lost-and-found"]))
    project.on(f"hotfix-{number}/02-*", idle=True, do=reproduce)
    project.on(f"hotfix-{number}/03*", idle=True, write=fix)


def no_failure(event):
    assert event.kind != "failed", event.text


def test_a_hotfix_in_the_middle_of_the_next_version_with_scripted_workers(demo, tmp_path):
    shutil.copytree(demo.root, tmp_path / "app", symlinks=True, ignore=shutil.ignore_patterns("gates", "workers"))
    project = Project(tmp_path / "app")
    project.settings(gates=1)
    release(Store(project.root))
    main = trunk(project)
    project.commit({SERVICE: BUG}, main)  # The planted bug, which no accepted test sees.

    project.write({"specs/1.1.0/spec.md": SPEC})
    project.approve()
    script_the_next_version(project)
    project.run("seats/3", lanes=1, watch=no_failure)
    lane = project.backend.tip("feature/seats")
    assert BUG[1] in project.show(SERVICE, NEXT)

    script_a_hotfix(project, 1, TEST, LONG_LIST, {SERVICE: BUG[::-1]})
    assert hotfix(project, "Every found item is listed, however many there are").features == ["lost-and-found"]
    assert "1 test seen to fail on an assertion" in record(project).tick("2").text
    assert "in a browser" in record(project).tick("5").text
    for branch in (main, NEXT):
        assert BUG[0] in project.show(SERVICE, branch) and project.show(TEST, branch)
    assert project.backend.tip("feature/seats") == lane and not project.show(ROUTER, main)
    assert record(project).debts()

    project.agent.orders.clear()
    project.run(phases=["setup", "plan", "build"], lanes=1, watch=no_failure)
    assert [key for key in project.keys if not key.startswith("seats/")] == ["lost-and-found/18-accept-1"]
    assert not record(project).debts() and {"lost-and-found", "seats"} <= set(project.accepted())
    assert record(project).about["id"] in (project.root / ".hora/tests/backend.txt").read_text()

    fixed = project.backend.tip(main)
    script_a_hotfix(project, 2, "tests/criteria/lost_and_found/test_total.py", COUNTED, TOTAL)
    with pytest.raises(CheckFailed, match=r"(?s)refused.*changes the contract of 1\.0\.0.*total.*specs/1\.0\.1/"):
        hotfix(project, "The list of found items says how many there are")
    assert project.backend.tip(main) == fixed
