"""Coverage, complexity and import cycles, and the start times that the timeline is drawn from."""

from datetime import UTC, datetime, timedelta

import pytest
from fixture.project import HANDBOOK, RELEASE
from hypothesis import given
from hypothesis import strategies as st

from hora.base.cycles import cycle_through, cyclic_edges
from hora.flow.verify.verdict import verify
from hora.records.quality import Figures, Quality, quality_record, read_quality
from hora.records.store import Store
from hora.report.sources import Sources
from hora.report.verdict import verdict

CYCLE = {"app/one.py": "# imports app/two.py\n", "app/two.py": "# imports app/one.py\n"}


def quality(project):
    return read_quality(project.standing.store, ["1.0.0"], "backend")


def test_a_landing_records_complexity_and_the_sweep_adds_coverage(at):
    project = at("notes/18")
    assert quality(project).unmeasured == {"coverage": "it is measured at the sweep"}
    project.run()
    swept = quality(project)
    assert (swept.commit, swept.unmeasured) == (project.backend.tip(RELEASE)[:12], {})
    notes = next(file for file in swept.files if file.path == "app/notes.py")
    assert (notes.worst, max(notes.functions), notes.imports) == ("add", 4, [])
    assert 0 < notes.covered[0] < notes.covered[1]
    assert not [file for file in swept.files if file.path.startswith(("tests/", "tools/"))]
    starts = [datetime.fromisoformat(entry["started"]) for entry in project.task().history()]
    assert all(timedelta(0) <= datetime.now(UTC) - start < timedelta(days=1) for start in starts)


@pytest.mark.full
def test_coverage_that_fails_is_not_measured_and_stops_nothing(at):
    project = at("notes/18")
    project.write({HANDBOOK: ("run.py coverage", "run.py coverage; false")})
    project.run()
    assert quality(project).unmeasured == {"coverage": "the `coverage` command failed"}
    assert [file.covered for file in quality(project).files if file.covered] == []


def test_a_new_import_cycle_is_a_finding_until_it_is_waived(at):
    project = at("notes/17")
    project.commit(CYCLE, "feature/notes")
    project.run("sent back")
    [finding] = project.task().open_findings()
    assert finding.text == "New import cycle in backend: app/one.py → app/two.py → app/one.py"
    assert project.accepted() == []
    assert project.hora("waive", finding["id"], "--reason", "It is harmless").returncode == 0
    project.run()  # The sweep meets the same cycle, which a landing has by then brought.
    assert project.accepted() == ["notes", "_sweep"]
    assert "no new import cycle but 1 waived" in project.standing.store.read("acceptance/1.0.0/notes.md")


@pytest.mark.full
def test_a_cycle_that_is_mended_closes_its_finding(at):
    project = at("notes/17")
    project.commit(CYCLE, "feature/notes")
    project.on("notes/06-api-*", write={"app/two.py": "# It imports nothing.\n"})
    project.run("notes/18")
    assert [finding["settled"] for finding in project.task().findings()] == ["the cycle is gone"]


def test_a_cycle_that_the_release_branch_has_is_no_finding(at):
    project = at("notes/17")
    project.commit(CYCLE)
    project.run("notes/18")
    assert project.task().findings() == []


@given(st.dictionaries(st.sampled_from("abcdef"), st.sets(st.sampled_from("abcdefg"))))
def test_an_edge_is_cyclic_when_its_end_leads_back(graph):
    def reaches(node):
        found = {node}
        for _ in graph:
            found |= {target for each in found for target in graph.get(each, ())}
        return found

    edges = {(a, b) for a in graph for b in graph[a] if a != b and a in reaches(b)}
    assert cyclic_edges(graph) == edges
    for edge in edges:
        cycle = cycle_through(graph, *edge)
        assert edge in (steps := set(zip(cycle, cycle[1:] + cycle[:1], strict=True))) and steps <= edges


@pytest.mark.full
def test_a_cycle_whose_waiver_has_ended_is_a_gap_for_as_long_as_it_is_there(at):
    def gaps():
        store = Store(project.root)
        return [gap.text for gap in verify(store).gaps], verdict(Sources(store)).gaps

    project = at("notes/17")
    project.commit(CYCLE, "feature/notes")
    project.run("sent back")
    [finding] = project.task().open_findings()
    assert project.hora("waive", finding["id"], "--reason", "For now", "--until", "2999-01-01").returncode == 0
    project.run()
    assert gaps() == ([], [])
    project.write({".hora/waivers.md": ("2999", "1999")})
    assert gaps() == ([finding.text], [finding.text])

    project.write({".hora/tasks/1.0.0/notes.md": ("[x] 18.", "[ ] 18.")})
    project.on("notes/06-api-*", write={"app/two.py": "# It imports nothing.\n"})
    project.events.clear()
    project.run()
    assert any(event.kind == "sent back" and "New import cycle" in event.text for event in project.events)
    assert gaps() == ([], [])


def test_a_record_with_a_generated_file_is_read_back(tmp_path):
    store, quality = Store(tmp_path), Quality("abc", {}, [Figures("a.ts", "123", 4), Figures("made.ts", imports=[])])
    store.write(quality_record("1.0.0", "web"), str(quality))
    assert read_quality(store, ["1.0.0"], "web") == quality
