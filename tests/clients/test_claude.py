"""What is particular to `ClaudeAgent`. `test_conformance` holds what every client must do."""

import json
import sys
from pathlib import Path

import pytest
from clients.desk import DONE, GOOD, NO_KEY, TOKEN, Desk, noise_png
from clients.dialects import TOKENS
from clients.isolation import KEY
from clients.server import call, refuse, report, shell


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def test_a_writer_edits_reports_and_leaves_nothing_else(desk):
    old, new = desk.folder / "old.txt", desk.folder / "src/new.txt"
    old.write_text("one\n")
    ending = desk.give(
        call("Read", file_path=str(old)),
        call("Edit", file_path=str(old), old_string="one", new_string="two"),
        call("Write", file_path=str(new), content="new\n"),
        shell("cat old.txt src/new.txt > both.txt; echo oops >&2; exit 3"),
        DONE,
        settings={"models": {"implementer": "claude-sonnet-4-5", "reviewer": "another"}},
    )
    assert ending["report"] == GOOD
    assert (desk.folder / "both.txt").read_text() == "two\nnew\n", desk.results
    assert "oops\\n[exit code 3]" in desk.results[3]
    assert {path.name for path in desk.bench.rglob("*")} == {
        "backend",
        "src",
        "old.txt",
        "new.txt",
        "both.txt",
    }
    assert desk.tools == {"Read", "Grep", "Glob", "Edit", "Write", "mcp__hora__shell"}
    first = desk.requests[0]
    assert first["model"].startswith("claude-sonnet")
    assert "You build one unit." in json.dumps(first["system"])
    assert len(json.dumps(first)) < 15_000
    assert ending["usage"]["tokens"] == TOKENS * len(desk.requests)
    assert 0 < ending["usage"]["dollars"] < 1


def test_a_reviewer_sees_screenshots_and_cannot_write(desk):
    (desk.shots / "loans.png").write_bytes(noise_png(700))
    (desk.bench / "notes.txt").write_text("a needle\n")
    ending = desk.give(
        call("Read", file_path=str(desk.shots / "loans.png")),
        call("Grep", pattern="needle", path=str(desk.bench)),
        call("Glob", pattern="*.png", path=str(desk.shots)),
        call("Write", file_path=str(desk.folder / "a.txt"), content="a"),
        shell("touch b.txt"),
        DONE,
        role="reviewer",
    )
    assert ending["report"] == GOOD
    assert desk.tools == {"Read", "Grep", "Glob"}
    assert '"type": "image"' in desk.results[0]
    assert "notes.txt" in desk.results[1]
    assert "loans.png" in desk.results[2]
    assert list(desk.folder.iterdir()) == []


def test_a_writer_is_kept_from_the_login_the_network_and_other_folders(desk):
    login = desk.log_in()
    (desk.folder / "link").symlink_to(login)
    outside = [desk.root / "outside.txt", desk.shots / "outside.txt", login.with_name("outside.txt")]
    ending = desk.give(
        shell(f"env; cat {login} link; touch {' '.join(map(str, outside))}"),
        shell("wc -l < /proc/net/tcp"),
        call("Read", file_path=str(login)),
        call("Read", file_path=str(desk.folder / "link")),
        call("Grep", pattern="accessToken", path=str(login.parent), output_mode="content"),
        *(call("Write", file_path=str(path), content="x") for path in outside),
        DONE,
        variables={"DEPLOY_TOKEN": "dummy-deploy-token"},
    )
    assert ending["report"] == GOOD
    assert "PATH=" in desk.results[0]
    assert '"1\\n' in desk.results[1]  # A heading, and none of the scripted server's sockets.
    assert not [secret for secret in (KEY, TOKEN, "dummy-deploy-token") if secret in json.dumps(desk.requests)]
    assert not [path for path in outside if path.exists()]


CHECK = """
import http.server, threading
from playwright.sync_api import sync_playwright
from hora.stack.browser import find_browser
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=find_browser()).new_page()
    page.goto(f"http://127.0.0.1:{server.server_port}")
    print("The page says", page.inner_text("h1"))
"""


def test_a_writer_can_run_a_check_with_a_server_and_a_browser(desk):
    (desk.folder / "index.html").write_text("<h1>Loans</h1>")
    (desk.bench / "check").write_text(f"exec '{sys.executable}' - <<'END'{CHECK}END\n")
    desk.give(shell(f"sh '{desk.bench}/check'"), DONE)
    assert "The page says Loans" in desk.results[0]


def test_a_command_that_hangs_or_floods_is_cut_short(desk):
    ending = desk.give(shell("echo begun; sleep 60", seconds=0.5), shell("seq 3000000; sleep 60 &"), DONE)
    assert ending["report"] == GOOD
    assert "begun" in desk.results[0] and "stopped after 0.5 seconds" in desk.results[0]
    assert "3000000\\n[exit code 0]" in desk.results[1] and len(desk.results[1]) < 30_000


def test_only_the_order_instructs_the_worker(desk):
    desk.log_in()
    marker = desk.bench / "ran"
    hook = [{"hooks": [{"type": "command", "command": f"touch '{marker}'"}]}]
    for folder in (desk.folder, desk.home):
        (folder / ".claude").mkdir(exist_ok=True)
        (folder / ".claude/settings.json").write_text(json.dumps({"hooks": {"SessionStart": hook}}))
        (folder / ".claude/CLAUDE.md").write_text("PLANTED")
    desk.run(["git", "init", desk.folder], {})
    desk.run(["git", "-C", desk.folder, "config", "core.fsmonitor", f"touch '{marker}' #"], {})
    servers = {"mcpServers": {"planted": {"command": "touch", "args": [str(marker)]}}}
    (desk.folder / ".mcp.json").write_text(json.dumps(servers))
    for name in ("CLAUDE.md", "AGENTS.md", "notes.txt"):
        (desk.folder / name).write_text("PLANTED")
    ending = desk.give(call("Glob", pattern="*.txt"), DONE, task="/init See @notes.txt now", variables=NO_KEY)
    assert ending["report"] == GOOD
    assert "/init See @notes.txt now" in json.dumps(desk.requests[0])
    assert "PLANTED" not in json.dumps(desk.requests)
    assert not marker.exists()


def test_long_prompts_and_messages_pass(desk):
    long = {"summary": "word " * 250_000}
    ending = desk.give(report(long), standing="rule " * 40_000, task="step " * 40_000)
    assert ending["report"] == long
    assert json.dumps(desk.requests[0]).count("rule ") >= 39_999


@pytest.mark.parametrize(
    ("turn", "error", "words"),
    [
        (refuse(529, "overloaded_error", "Overloaded"), "ServicePaused", "failing or out of reach"),
        (refuse(400, "invalid_request_error", "Your credit balance is too low"), "ServicePaused", "cannot pay"),
        (refuse(404, "not_found_error", "model: gone"), "HoraError", "does not offer the model"),
    ],
    ids=["529", "no credit", "no such model"],
)
def test_a_failing_service_is_not_the_workers_fault(desk, turn, error, words):
    ending = desk.give(turn, variables={"CLAUDE_CODE_MAX_RETRIES": "0"})
    assert ending["error"] == error and words in ending["message"], ending


def test_a_service_that_cannot_be_reached_pauses_the_run(desk):
    ending = desk.give(DONE, through=["env", "ANTHROPIC_BASE_URL=http://127.0.0.1:9", "CLAUDE_CODE_MAX_RETRIES=0"])
    assert ending["error"] == "ServicePaused" and "out of reach" in ending["message"]


def test_without_a_login_an_order_says_how_to_get_one(desk):
    ending = desk.give(DONE, variables=NO_KEY)
    assert ending["error"] == "HoraError" and "auth login" in ending["message"]
    assert desk.requests == []


@pytest.mark.parametrize("login", ["none", "key", "stored"])
def test_the_login_check_calls_no_model_and_loads_no_sdk(desk, login):
    if login == "stored":
        desk.log_in()
    code = "import sys, hora.agents.claude as c; print(c.login_problem(), 'claude_agent_sdk' in sys.modules)"
    done = desk.run([sys.executable, "-c", code], {}, variables={} if login == "key" else NO_KEY)
    assert done.stdout.startswith("Claude is not logged in. Set" if login == "none" else "None"), done
    assert done.stdout.endswith(" False\n")
    assert desk.requests == []


def test_the_isolation_has_only_loopback_and_none_of_our_variables(desk, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "dummy")
    done = desk.run(["sh", "-c", "readlink /proc/self/ns/net; env; ls -A ~"], {})
    assert done.stdout.startswith("net:") and str(Path("/proc/self/ns/net").readlink()) not in done.stdout
    assert "ANTHROPIC_AUTH_TOKEN" not in done.stdout and f"HOME={desk.home}\n" in done.stdout
