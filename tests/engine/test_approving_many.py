"""Approving many new sections reads the spec a fixed number of times."""

from unittest import mock

from fixture.project import SPEC, Approver
from fixture.specs import feature

from hora.flow.approval import approve_spec, unapproved
from hora.flow.interview.draft import Draft
from hora.flow.person import Verdict
from hora.spec import markdown


class Reader(Approver):
    def __init__(self):
        self.shown = {}

    def reply(self, asked):
        return ""

    def judge(self, shown):
        self.shown[shown.section.key] = shown
        return Verdict("approve")


def readings(parse):
    """Of the whole spec, and not of one section."""
    return sum(call.args[0].count("\n## ") > 1 for call in parse.call_args_list)


def test_more_new_features_cost_no_more_readings_and_each_says_what_it_reopens(at, tmp_path):
    done = at("done")
    for number in (3, 30):
        project, person = done.copy(tmp_path / str(number)), Reader()
        text = (project.root / SPEC).read_text().replace("is listed", "is shown")
        project.write({SPEC: "\n\n".join([text, *(feature(f"f{n}") for n in range(number))])})
        with mock.patch.object(markdown, "parse", wraps=markdown.parse) as parse:
            assert approve_spec(project.standing, person) == number + 1
        assert 0 < readings(parse) <= 4
        assert person.shown["#notes"].losses and "#notes: checkpoints 1, 6" in person.shown["#notes"].reopens[0]
        assert {person.shown[f"#f{n}"].reopens for n in range(number)} == {("the sweep: checkpoints 18",)}
        assert not unapproved(Draft.of(project.standing))


def test_each_edited_section_costs_one_reading_of_the_whole_spec(at):
    project, person = at("done", "siblings"), Reader()
    text = (project.root / SPEC).read_text()
    project.write({SPEC: text.replace("is listed", "is on show")})
    with mock.patch.object(markdown, "parse", wraps=markdown.parse) as parse:
        edits = approve_spec(project.standing, person)
    assert edits > 1 and all(shown.losses and shown.reopens for shown in person.shown.values())
    assert 0 < readings(parse) <= edits + 1
