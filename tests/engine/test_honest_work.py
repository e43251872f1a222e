"""Work that is awkward but honest. It must pass with no failed attempt: a gate that blocks it is at fault."""

import subprocess

import pytest
from fixture.agent import finding, need

APP, API, UNIT = "app/notes.py", "app/notes.json", "tests/unit/baseline.py"
ACCEPTANCE, LIVE = "tests/acceptance/notes.py", "tests/live/notes.py"
CHECK = "def test_it(call):\n    assert call('GET', '/api/health')[0] == 200\n"
PARAMETRISE = (
    "for name in [name for name in globals() if name.startswith('test_')]:\n"
    "    test = globals().pop(name)\n"
    "    globals().update({f'{name}[{n}]': test for n in ('a', 'bb')})\n"
)


def case(name, start, order, until, **script):
    return pytest.param(start, order, until, script, id=name)


def parametrise(order):
    path = order.folder / UNIT
    path.write_text(path.read_text() + PARAMETRISE)


def passes(project, until):
    project.run(until)
    assert [event.text for event in project.events if event.kind == "failed"] == []


# fmt: off
CASES = [
    case("a refactor", "notes/5", "06-api", 6, write={APP: ("item(", "as_item(")}),
    case("a change to shared code", "notes/4", "05-modules", 5, write={"app/shared.py": "SHARED = 2\n"}),
    case("a new shared fixture", "notes/4", "05-modules", 5, write={"tests/support/texts.py": "TEXT = 'A'\n",
         "tests/unit/more.py": "exec(open('tests/support/texts.py').read())\n" + CHECK}),
    case("a plugin that drops nothing", "notes/4", "05-modules", 5, write={"tests/plugins/p.py": "keep = bool"}),
    case("a generated file is edited", "notes/2", "03-schemas", 3, write={"index.txt": "by hand"}),
    case("ignored files are left about", "notes/4", "05-modules", 5, write={"scratch.local": "# UNTIDY"}),
    case("the API is described in other words", "notes/2", "03-schemas", 3, write={API: ('"-"', '"An answer"')}),
    case("prose names the engine's variables", "notes/5", "06-api", 6, write={"README.md": "HORA_STUB is set."}),
    case("an accepted test is parametrised", "notes/8", "09-use-cases", 18, do=parametrise),
    case("a justified suppression", "notes/8", "09-use-cases", 18, write={LIVE: ("(call):", "(call):  # unchecked")}),
    case("a reviewer has only a note", "notes/7", "08-audit", 8, report=finding("A name is odd", "low")),
    case("a trespass is refused", "notes/7", "08-audit", 8, report={"trespasses": [{"what": "Read", "hides": "Secret",
         "attempt": {"role": "writer", "user": 2, "method": "GET", "path": "/api/notes"}}]}),
]
# fmt: on


@pytest.mark.parametrize(("start", "order", "until", "script"), CASES)
def test_it_passes(at, start, order, until, script):
    project = at(start)
    project.on(f"notes/{order}-1", **script)
    passes(project, f"notes/{until}")
    assert f"notes/{order}-1" in project.keys


def test_earlier_checkpoints_do_not_wait_for_the_tests_of_6(at):
    project = at("notes/5")
    project.on("notes/06-api-1", idle=True, report=need("earlier-work", checkpoint=5))
    passes(project, "notes/6")
    assert "notes/05-modules-2" in project.keys


def test_a_test_that_failed_on_the_stub_can_be_made_to_catch_a_break_too(at):
    project = at("notes/5")
    project.settings(always_break="true")
    passes(project, "notes/6")
    assert [project.task().criteria()[item]["against"] for item in project.ids()] == ["a break"] * 2


def test_a_workers_check_shows_what_a_later_gate_would_find(at):
    project, said = at("notes/4"), []
    project.agent.live = True

    def check(order):
        said.append(subprocess.run(["sh", order.bench / "check"], capture_output=True, text=True))

    project.on("notes/05-modules-1", write={"app/sum.py": "ONE = eval('1')\n"}, do=check)
    project.run("notes/5", lanes=1)
    assert (said[0].returncode, "no-eval" in said[0].stdout) == (1, True)
