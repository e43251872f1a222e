import os
import socket
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from hora.stack import sandbox

PROFILES = ["install", "gate", "worker"]
confined = pytest.mark.skipif(not sandbox.available(), reason="bubblewrap does not work here.")


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    (tmp_path / "home/my bench").mkdir(parents=True)
    return tmp_path / "home"


@pytest.fixture
def run(home):
    def run(profile, script, writable=(), readable=()):
        bench = home / "my bench"
        argv = sandbox.confine(["sh", "-c", script], profile=profile, writable=[bench, *writable], readable=readable)
        done = subprocess.run(argv, env=sandbox.environment(profile), cwd=bench, capture_output=True, text=True)
        return done.stdout + done.stderr

    return run


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_without_a_sandbox_the_command_is_unchanged(monkeypatch):
    monkeypatch.setattr(sandbox, "available", lambda: False)
    assert sandbox.confine(("ls", "-l"), profile="gate", writable=[Path()]) == ["ls", "-l"]


def test_a_bubblewrap_that_is_missing_or_refused_is_not_available(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not sandbox.available.__wrapped__()
    put(tmp_path / "bwrap", "#!/bin/sh\nexit 1\n")
    assert not sandbox.available.__wrapped__()


@pytest.mark.parametrize("profile", PROFILES)
def test_variables_are_allowed_by_name(profile, monkeypatch):
    secrets = {
        "ANTHROPIC_API_KEY",
        "GITHUB_TOKEN",
        "UV_PUBLISH_TOKEN",
        "SSH_AUTH_SOCK",
        "VIRTUAL_ENV",
        "GIT_DIR",
    }
    for_installs = {"https_proxy", "SSL_CERT_FILE", "UV_INDEX_URL", "npm_config_registry"}
    for name in (*secrets, *for_installs, "LC_ALL", "PYENV_ROOT"):
        monkeypatch.setenv(name, "C")
    monkeypatch.setenv("PATH", ".:/usr/bin")
    variables = sandbox.environment(profile)
    assert variables.keys() >= {"LC_ALL", "PYENV_ROOT"}
    assert variables.keys() & (secrets | for_installs) == (for_installs if profile == "install" else set())
    assert variables["PATH"] == f"/usr/bin:{sysconfig.get_path('scripts')}"


@confined
@pytest.mark.parametrize("profile", PROFILES)
def test_only_writable_paths_are_written(run, home, tmp_path, profile):
    frozen = put(home / "my bench/frozen/a", "kept\n")
    shown = put(tmp_path / "shown/a", "shown\n")
    script = f"touch made ~/stray {tmp_path}/stray; echo x > frozen/a; echo x > {shown}; cat {shown}"
    output = run(profile, script, readable=[frozen.parent, shown.parent, tmp_path / "absent"])
    assert (home / "my bench/made").exists() and "shown\n" in output
    assert (frozen.read_text(), shown.read_text()) == ("kept\n", "shown\n")
    assert not (home / "stray").exists() and not (tmp_path / "stray").exists()


@confined
@pytest.mark.parametrize("profile", PROFILES)
def test_the_system_is_read_only_and_its_processes_are_out_of_sight(run, profile):
    output = run(profile, "test -w /usr || echo read-only; grep CapEff /proc/self/status; echo pid $$")
    assert output.split() == ["read-only", "CapEff:", "0" * 16, "pid", "2"]
    assert run("gate", "find /run -type s") == ""


@confined
def test_home_shows_toolchains_and_nothing_else(run, home, monkeypatch):
    put(home / "sdk/lib/word", "one\n")
    put(home / "sdk/bin/first", "#!/bin/sh\ncat ~/sdk/lib/word\n")
    put(home / ".local/share/tools/second/lib/word", "two\n")
    second = put(home / ".local/share/tools/second/bin/second", "#!/bin/sh\ncat ~/.local/share/*/*/lib/word\n")
    put(home / ".local/lib/word", "")
    (home / ".local/bin").mkdir()
    (home / ".local/bin/second").symlink_to(second)
    put(home / ".tool/bin/third", "#!/bin/sh\necho three\n")
    for name in (
        ".ssh/id",
        ".config/app/token",
        ".local/share/keys/a",
        ".tool/credentials",
        "lib/a",
        "bin/.keep",
    ):
        put(home / name, "" if name.startswith("bin") else "PRIVATE")
    folders = [home / name for name in ("sdk/bin", ".local/bin", ".tool/bin", "bin", "", ".config")]
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    output = run("gate", "first; second; third; grep -r PRIVATE ~; test -w ~/sdk/lib || echo read-only")
    assert output.split() == ["one", "two", "three", "read-only"]


@confined
def test_a_bench_may_be_named_through_a_link(run, home, tmp_path):
    (tmp_path / "real").mkdir()
    (home / "link").symlink_to(tmp_path / "real")
    assert run("gate", f"touch ~/link/a {tmp_path}/real/b", writable=[home / "link"]) == ""
    assert sorted(path.name for path in (tmp_path / "real").iterdir()) == ["a", "b"]


@confined
@pytest.mark.parametrize("profile", PROFILES)
def test_a_gate_reaches_only_its_own_loopback(run, home, profile):
    with socket.create_server(("127.0.0.1", 0)) as outside:
        program = f"""
import socket, hora
own = socket.create_server(("127.0.0.2", 0))
print([socket.socket().connect_ex(to) == 0 for to in (own.getsockname(), {outside.getsockname()})])
"""
        put(home / "my bench/reach.py", program)
        assert run(profile, f"'{sys.executable}' reach.py") == f"[True, {profile != 'gate'}]\n"


@confined
def test_only_installs_get_the_cache_and_the_index_settings(run, home):
    put(home / ".npmrc", "settings\n")
    assert run("install", 'echo cached > "$XDG_CACHE_HOME/a"; cat ~/.npmrc') == "settings\n"
    assert run("install", 'cat "$XDG_CACHE_HOME/a"') == "cached\n"
    for profile in ("gate", "worker"):
        assert run(profile, "find ~ -type f") == ""


@confined
def test_what_an_install_makes_runs_in_a_gate(run, home):
    with zipfile.ZipFile(home / "my bench/tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "print('installed')")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    assert run("install", f"uv venv -q -p '{sys.executable}' && uv pip install -q --offline *.whl") == ""
    assert run("gate", ".venv/bin/python -m tiny") == "installed\n"


@confined
def test_the_sandbox_dies_with_its_parent():
    argv = sandbox.confine(["sh", "-c", "sleep 60 & echo started; sleep 60"], profile="gate", writable=[])
    program = f"import subprocess; subprocess.run({argv!r})"
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, cwd="/") as parent:
        assert parent.stdout.readline() == b"started\n"
        parent.kill()
        parent.communicate(timeout=5)  # Returns only when no process holds the pipe.
