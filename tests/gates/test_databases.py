"""A backend on a real PostgreSQL server: one that Hora starts, and one that the person names."""

import asyncio
import subprocess
from contextlib import closing

import pytest

from hora.base.errors import HoraError, NeedsPerson
from hora.gates.api.documents import join
from hora.gates.lab import Lab
from hora.gates.site import Site
from hora.gates.verdict import Scope
from hora.repos.git import Repo
from hora.stack import databases, processes
from hora.stack.handbook import Origin

SQL = 'psql -XqtA -v ON_ERROR_STOP=1 "$DATABASE_URL" -c '
COMMANDS = dict.fromkeys(("install", "lint", "test", "live_test", "scan", "serve", "stub", "export_contract"), "true")
COMMANDS |= {"migrate": SQL + '"create table notes (text text)"', "seed": SQL + "\"insert into notes values ('a')\""}
PLAIN = Origin("backend", "", COMMANDS, {}, "", databases=("pack:postgresql",))


def sql(url, command):
    return subprocess.run(["psql", "-XqtA", url, "-c", command], capture_output=True, text=True, check=True).stdout


@pytest.fixture
def scope(tmp_path):
    return Scope({"backend": databases.with_database(tmp_path, PLAIN, [("PostgreSQL", "15")])}, join([]))


@pytest.fixture
def site(tmp_path, scope):
    (tmp_path / "backend").mkdir()
    with closing(Site(scope, tmp_path, tmp_path, "")) as site:
        yield site


def migrate(folder, scope):
    """In the sandbox, as a build would."""
    (repo := Repo(folder / "repo")).path.mkdir()
    (repo.path / "file").touch()
    repo.git("init", "--quiet")
    repo.commit_paths(["."], "Start")
    lab = Lab(folder / "gates", {"backend": repo}, scope.origins, 1)

    async def measure():
        async with lab.bench({"backend": repo.resolve("HEAD")}) as bench:
            [verdict] = await lab.measure(bench, scope, [("migrations", "backend")])
            return verdict.fault or (bench.path / "output/data/dump.sql").read_text()

    return asyncio.run(measure())


@pytest.mark.parametrize(
    ("row", "declared"),
    [(("Postgres 16", "All data"), True), (("Database", "PostgreSQL"), True), (("Files", "Not PostgreSQL"), False)],
)
def test_the_spec_decides_whether_there_is_a_server(tmp_path, row, declared):
    assert bool(databases.with_database(tmp_path, PLAIN, [row]).database) == declared


def test_each_copy_of_the_seeded_database_is_its_own(site):
    one, two = (site.copy_data(site.seeded(site.backend))["DATABASE_URL"] for _ in range(2))
    sql(one, "insert into notes values ('b')")
    assert (sql(one, "table notes"), sql(two, "table notes")) == ("a\nb\n", "a\n")
    site.close()
    assert not processes.listens(int(one.rpartition(":")[2].partition("/")[0]))


def test_gates_start_a_server_inside_the_sandbox(tmp_path, scope):
    assert "CREATE TABLE public.notes" in migrate(tmp_path, scope)


def test_gates_reach_a_named_server_and_leave_no_database_on_it(tmp_path, scope, site, monkeypatch):
    url = site.empty_data()["DATABASE_URL"]
    monkeypatch.setenv(databases.NAMED, url)
    before, last = sql(url, "select datname from pg_database"), int(sql(url, "select txid_current()"))
    assert "CREATE TABLE public.notes" in migrate(tmp_path, scope)
    assert sql(url, "select datname from pg_database") == before
    assert int(sql(url, "select txid_current()")) > last + 3  # The work was done there.


def test_a_named_server_that_is_down_is_the_machines_fault(tmp_path, scope, monkeypatch):
    monkeypatch.setenv(databases.NAMED, f"postgresql://me:secret@127.0.0.1:{processes.free_port()}/postgres")
    with pytest.raises(NeedsPerson, match="This machine is at fault") as error:
        migrate(tmp_path, scope)
    assert "secret" not in str(error.value)


def test_a_named_server_needs_a_host(scope, monkeypatch):
    monkeypatch.setenv(databases.NAMED, "localhost")
    with pytest.raises(HoraError, match="must be a URL with a host"):
        databases.named_server(scope.origins)
