"""`ClaudeAgent` with the real client and a scripted model."""

import json
import random
import struct
import sys
import time
import zlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import pytest
from clients import server
from clients.isolation import KEY, Isolation
from clients.server import DROP, STALL, call, once, refuse, report, say, shell
from pydantic import BaseModel


class Finding(BaseModel):
    text: str
    severity: Literal["low", "high"]


class Report(BaseModel):
    summary: str
    findings: list[Finding] = []
    question: Finding | None = None


GOOD = {"summary": "Done.", "findings": [{"text": "Slow", "severity": "low"}]}
DONE = report(GOOD)
TOKEN = "sk-ant-oat01-dummy-token-for-tests"
NO_KEY = {"ANTHROPIC_API_KEY": None}


class Desk(Isolation):
    def __init__(self, root):
        super().__init__(root)
        self.bench = root / "経費 app, [v2] (new)"
        self.folder = self.bench / "backend"
        self.shots = root / "shots"
        self.folder.mkdir(parents=True)
        self.shots.mkdir()

    def give(self, *turns, variables=None, interrupt=None, sandbox=True, settings=None, through=(), **fields):
        order = {
            **dict.fromkeys(("key", "id", "title"), "loans/6-build-1"),
            "role": "implementer",
            "standing": "You build one unit.",
            "task": "Build the loans.",
            "schema": Report.model_json_schema(),
            "folder": str(self.folder),
            "bench": str(self.bench),
            "readable": [str(self.shots), str(self.root / "not made yet")],
        }
        plan = {"agent": "claude", "order": order | fields, "settings": {"deadline": 30} | (settings or {})}
        (self.root / "plan.json").write_text(json.dumps(plan | {"interrupt": interrupt, "sandbox": sandbox}))
        done = self.run(
            [*through, sys.executable, "-m", "clients.driver", "plan.json"], {"": turns}, variables=variables
        )
        assert done.stderr == ""
        return json.loads(done.stdout or "null")

    def log_in(self):
        """Stores a made-up subscription login, as the client would."""
        login = {
            "accessToken": TOKEN,
            "expiresAt": 4e12,
            "scopes": ["user:inference"],
            "subscriptionType": "max",
        }
        (self.home / ".claude").mkdir()
        (self.home / ".claude.json").write_text("{}")
        file = self.home / ".claude/.credentials.json"
        file.write_text(json.dumps({"claudeAiOauth": login}))
        return file

    @property
    def results(self):
        """What the tools answered, in order."""
        contents = [message["content"] for message in self.requests[-1]["messages"]]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        return [json.dumps(block["content"]) for block in blocks if block["type"] == "tool_result"]

    @property
    def tools(self):
        return {tool["name"] for tool in self.requests[0]["tools"]} - {"StructuredOutput"}

    def survivors(self):
        processes = json.loads((self.bench / "processes.json").read_text())
        assert len(processes) >= 4  # The client and the command, each with its tether.
        limit = time.monotonic() + 3
        while (left := [pid for pid in processes if alive(pid)]) and time.monotonic() < limit:
            time.sleep(0.05)
        return left


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def noise_png(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + random.randbytes(side * 3) for _ in range(side))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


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
    per_request = server.INPUT_TOKENS + server.CACHED_TOKENS + server.OUTPUT_TOKENS
    assert ending["usage"]["tokens"] == per_request * len(desk.requests)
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
    assert not [
        secret for secret in (KEY, TOKEN, "dummy-deploy-token") if secret in json.dumps(desk.requests)
    ]
    assert not [path for path in outside if path.exists()]


CHECK = """
import http.server, threading
from playwright.sync_api import sync_playwright
import hora.stack.sandbox
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path="/usr/bin/chromium").new_page()
    page.goto(f"http://127.0.0.1:{server.server_port}")
    print("The page says", page.inner_text("h1"))
"""


@pytest.mark.skipif(not Path("/usr/bin/chromium").exists(), reason="Chromium is not installed.")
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


def test_a_report_that_breaks_the_schema_is_sent_back(desk):
    ending = desk.give(report({"summary": "x", "findings": [{"text": "x", "severity": "odd"}]}), DONE)
    assert ending["report"] == GOOD
    assert "severity" in desk.results[0]


@pytest.mark.parametrize(
    ("turns", "cause"),
    [([report({"summary": 1})] * 10, "never matched its schema"), ([say("All done!")], "without a report")],
    ids=["invalid", "missing"],
)
def test_no_valid_report_is_a_failed_attempt_that_still_cost_money(desk, turns, cause):
    ending = desk.give(*turns)
    assert ending["error"] == "WorkerFailed" and cause in ending["message"]
    assert ending["usage"]["dollars"] > 0


@pytest.mark.parametrize(
    ("how", "sandbox", "error"),
    [
        ("cancel", True, "CancelledError"),
        ("kill client", True, "WorkerFailed"),
        ("kill parent", True, None),
        ("kill parent", False, None),
    ],
)
def test_nothing_outlives_an_interrupted_order(desk, how, sandbox, error):
    ending = desk.give(shell("sleep 60 & touch ../started; sleep 60"), DONE, interrupt=how, sandbox=sandbox)
    assert (ending and ending["error"]) == error
    assert desk.survivors() == []
    assert time.time() - (desk.bench / "started").stat().st_mtime < 4


def test_a_stalled_stream_fails_at_the_deadline_with_an_unknown_cost(desk):
    ending = desk.give(STALL, settings={"deadline": 2})
    assert ending["error"] == "WorkerFailed" and "within 2 seconds" in ending["message"]
    assert ending["usage"] == {"tokens": None, "dollars": None}
    assert ending["seconds"] < 6


def test_a_stream_that_drops_once_is_retried(desk):
    assert desk.give(once(DROP, then=DONE))["report"] == GOOD
    assert len(desk.requests) == 2


@pytest.mark.parametrize(
    ("turn", "error", "words"),
    [
        (refuse(429, "rate_limit_error", "Too many requests"), "Paused", "limiting requests"),
        (refuse(529, "overloaded_error", "Overloaded"), "Paused", "failing or out of reach"),
        (DROP, "Paused", "failing or out of reach"),
        (refuse(400, "invalid_request_error", "Your credit balance is too low"), "Paused", "cannot pay"),
        (refuse(404, "not_found_error", "model: gone"), "HoraError", "does not offer the model"),
    ],
    ids=["429", "529", "dropped", "no credit", "no such model"],
)
def test_a_failing_service_is_not_the_workers_fault(desk, turn, error, words):
    ending = desk.give(turn, variables={"CLAUDE_CODE_MAX_RETRIES": "0"})
    assert ending["error"] == error and words in ending["message"], ending


def test_a_service_that_cannot_be_reached_pauses_the_run(desk):
    ending = desk.give(
        DONE, through=["env", "ANTHROPIC_BASE_URL=http://127.0.0.1:9", "CLAUDE_CODE_MAX_RETRIES=0"]
    )
    assert ending["error"] == "Paused" and "out of reach" in ending["message"]


def test_a_wrong_key_stops_the_run_without_the_clients_long_retries(desk):
    ending = desk.give(refuse(401, "authentication_error", "invalid x-api-key"))
    assert ending["error"] == "HoraError" and "Correct ANTHROPIC_API_KEY" in ending["message"]
    assert len(desk.requests) <= 3


def test_a_usage_limit_pauses_and_names_the_reset(desk):
    desk.log_in()
    reset = int(time.time()) + 7200
    limit = {"status": "rejected", "reset": str(reset), "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
    ending = desk.give(refuse(429, "rate_limit_error", "Limit", headers), variables=NO_KEY | {"TZ": "UTC"})
    assert ending["error"] == "Paused"
    assert f"{datetime.fromtimestamp(reset, UTC):%Y-%m-%d %H:%M} UTC" in ending["message"]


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
