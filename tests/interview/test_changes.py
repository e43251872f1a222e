"""Changing an approved spec: hand edits, answers from the build, and later versions."""

import pytest

from hora.base.errors import CheckFailed, HoraError, NeedsPerson
from hora.cli.differences import show_differences
from hora.flow.decisions import decide
from hora.flow.going_back import lay_out
from hora.flow.interview.numbering import misnumbering
from hora.flow.interview.progress import full_status
from hora.flow.person import Absent, Verdict
from hora.flow.standing import Standing
from hora.records.inbox import Decision
from hora.records.landed import Contracts
from hora.records.store import Store
from hora.spec.resolve import load
from interview.script import ACTORS, LEND_API, SPEC, WHOLE, Owner, specify, write

LATER = "specs/1.1.0/spec.md"


def standing(root):
    return Standing.read(Store(root))


@pytest.fixture
def built(approved):
    """With the records that an accepted feature has."""
    now = standing(approved)
    lay_out(now, "lend")
    for item in now.features["lend"].criteria:
        now.task("lend").assign(item.id, item.text, "backend")
    for step in now.steps("lend"):
        basis = {"n/a": now.exemption(step)} if now.exemption(step) else {"basis": "measured"}
        now.task("lend").tick(step.key).set(step.title, {"spec": now.digest(step), **basis}, True)
    now.task("lend").save()
    assert standing(approved).accepted("lend")
    return approved


@pytest.fixture
def released(built):
    write(built, ".hora/acceptance/1.0.0/_release.md", "Released\n")
    return built


@pytest.mark.parametrize(
    ("old", "new", "reopened"),
    [
        ("a clerk lends a book", "a clerk lends two books", "1, 2, 3, 4, 5, 6, 8, 9, 17, 18"),
        ("its due date", "its due day", "1, 6, 8, 9, 17, 18"),
    ],
)
def test_an_edit_shows_what_it_reopens_before_it_is_approved(built, old, new, reopened):
    write(built, SPEC, WHOLE.replace(old, new))
    specify(built, owner := Owner())
    [shown] = owner.seen
    assert shown.reopens == (f"#lend: checkpoints {reopened}",)
    assert old in shown.before and old in shown.losses[0]
    assert not standing(built).accepted("lend")


def test_a_wording_only_edit_reopens_nothing_and_keeps_the_ids(built):
    ids = [item.id for item in standing(built).features["lend"].criteria]
    for words in ("the day that it is due", "when it must be back"):
        write(built, SPEC, WHOLE.replace("its due date", words).replace("A clerk.", f"One clerk, {len(words)}."))
        specify(built, owner := Owner({"#lend": [Verdict("wording")], "actors": [Verdict("wording")]}))
        assert [shown.may_be_wording for shown in owner.seen] == [True, True]
        assert [item.id for item in standing(built).features["lend"].criteria] == ids
        assert standing(built).accepted("lend")


def test_dropping_a_criterion_is_never_wording(built):
    write(built, SPEC, WHOLE.replace("\n- a loan shows its due date", ""))
    specify(built, owner := Owner())
    assert not owner.seen[0].may_be_wording
    assert owner.seen[0].losses == ("Drops a criterion of #lend: a loan shows its due date",)


def test_deleting_a_section_needs_approval(approved):
    write(approved, SPEC, WHOLE.replace(ACTORS, ""))
    with pytest.raises(NeedsPerson, match="actors"):
        specify(approved, Absent())
    specify(approved, owner := Owner())
    assert (owner.seen[0].text, owner.seen[0].before) == ("", ACTORS)


def test_an_answer_becomes_an_edit_and_its_feature_waits_until_that_is_approved(built):
    standing(built).questions.ask("Can a loan be renewed?", "Not said.", feature="lend", category="requirement")
    decide(Store(built), Decision("Q1", "Once", "The owner", "typed"))
    turns = {"Q1-1-*": lambda order: {"sections": [LEND_API + "\n- a loan is renewed once" * ("Once" in order.task)]}}
    with pytest.raises(NeedsPerson, match="spec edit for Q1"):
        specify(built, Absent(), turns)
    facts = full_status(Store(built))
    assert (facts["questions"], facts["revisions"], standing(built).parked()) == ([], ["Q1"], {"lend"})
    assert (built / SPEC).read_text() == WHOLE
    assert not specify(built, owner := Owner(), turns).orders
    assert owner.seen[0].reopens and "renewed once" in (built / SPEC).read_text()
    assert not standing(built).parked() and standing(built).questions.all()[0].answer == "Once"


def test_a_later_version_visits_only_what_the_request_touches(released, capsys):
    write(released, "specs/1.1.0/request/wish.txt", "No due dates.")
    changed = LEND_API.replace("- a loan shows its due date", "- nobody holds over three books")
    turns = {"0-material-*": {"stages": [1]}, "1-use-cases-*": {"sections": [changed]}}
    model = specify(released, owner := Owner(), turns)
    assert list(model.orders) == ["0-material-1-1", "1-use-cases-1-1", "7-review-1-1"]
    assert owner.seen[0].losses == ("Drops a criterion of #lend: a loan shows its due date",)
    assert "new task" in owner.seen[0].reopens[0]
    assert ((released / SPEC).read_text(), (released / LATER).read_text()) == (WHOLE, changed + "\n")
    show_differences(Store(released), None)
    assert capsys.readouterr().out.splitlines()[2:] == [
        "#lend Lend a book: changed",
        "  added criterion: nobody holds over three books",
        "  dropped criterion: a loan shows its due date",
    ]


@pytest.mark.parametrize("text", [WHOLE.replace("14", "15"), WHOLE.replace(ACTORS, ""), WHOLE + "\n## More\n\nText.\n"])
@pytest.mark.parametrize("later", [False, True])
def test_a_released_spec_is_frozen(released, text, later):
    if later:
        write(released, LATER, ACTORS + " And a reader.\n")
    write(released, SPEC, text)
    with pytest.raises(HoraError, match=r"1\.0\.0 is released, so its spec is frozen"):
        specify(released, owner := Owner())
    assert not owner.seen


def test_a_withdrawal_that_removes_an_operation_needs_a_major_number(released, capsys):
    other = LEND_API.replace("id: lend", "id: borrow").replace("/api/loans", "/api/borrowings")
    write(released, LATER, f"## Lend a book\n<!-- id: lend -->\n<!-- kicked: yes -->\n\n{other}\n")
    with pytest.raises(CheckFailed, match=r"removes POST /api/loans.*2\.0\.0"):
        show_differences(Store(released), "1.1.0")
    assert "#lend Lend a book: withdrawn" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("fields", "required", "wanted"),
    [
        ({"bookId": "integer"}, [], ""),
        ({"bookId": "integer", "note": "string"}, [], "1.1.0."),
        ({"bookId": "integer", "note": "string"}, ["note"], "2.0.0."),
        ({"bookId": "string"}, [], "2.0.0."),
    ],
)
def test_the_number_follows_the_contract(approved, fields, required, wanted):
    def fragment(fields, required):
        schema = {"type": "object", "properties": {n: {"type": t} for n, t in fields.items()}, "required": required}
        body = {"content": {"application/json": {"schema": schema}}}
        return {"paths": {"/api/loans": {"post": {"requestBody": body, "responses": {"201": {"description": "-"}}}}}}

    store = Store(approved)
    write(approved, "specs/1.0.1/spec.md", LEND_API)
    Contracts(store, ["1.0.0"]).save_draft("lend", fragment({"bookId": "integer"}, []))
    Contracts(store, ["1.0.0"]).land("lend")
    Contracts(store, ["1.0.0", "1.0.1"]).save_draft("lend", fragment(fields, required))
    assert misnumbering(store, load(approved, "1.0.1")).rpartition(" ")[2] == wanted


@pytest.mark.parametrize(("argument", "wanted"), [("Int", "1.1.0."), ("Int!", "2.0.0.")])
def test_a_first_argument_that_is_required_needs_a_major_number(tmp_path, argument, wanted):
    table = "<!-- operations -->\n\n| schema | kind | caller |\n|---|---|---|\n| loans | query | a clerk |\n"
    store, versions = Store(tmp_path), []
    for version, arguments in (("1.0.0", ""), ("1.0.1", f"(bookId: {argument})")):
        write(tmp_path, f"specs/{version}/spec.md", f"## Lend\n<!-- id: lend -->\n\n### API\n{table}")
        contracts = Contracts(store, versions := [*versions, version])
        contracts.save_draft("lend", {"graphql": f"type Query {{ loans{arguments}: Int! }}"})
    assert misnumbering(store, load(tmp_path, "1.0.1")).rpartition(" ")[2] == wanted
