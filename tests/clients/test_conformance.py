"""What every agent must do, with its real client and a scripted model."""

import json
import time
from datetime import UTC, datetime

import pytest
from clients.desk import DONE, GOOD, NO_KEY, Desk, noise_png
from clients.dialects import TOKENS
from clients.isolation import KEY
from clients.server import DROP, STALL, call, look, once, refuse, report, say, shell, write

CODEX, GEMINI = (pytest.param(name, marks=pytest.mark.full) for name in ("codex", "acp"))
MODELS = {"claude": "claude-sonnet-4-5", "codex": "gpt-5.4", "acp": "gemini-2.5-flash-lite"}
AT_ONCE = {"CLAUDE_CODE_MAX_RETRIES": "0"}
borrowing = pytest.mark.parametrize("desk", [CODEX, GEMINI], indirect=True)


@pytest.fixture(params=["claude", CODEX, GEMINI])
def desk(request, tmp_path):
    return Desk(tmp_path, request.param)


def usage_limit(desk, reset):
    """The refusal, and the variables under which the client has a subscription."""
    if desk.agent == "claude":
        desk.log_in()
        limit = {"status": "rejected", "reset": str(reset), "representative-claim": "five_hour"}
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
        return refuse(429, "rate_limit_error", "Limit", headers), NO_KEY
    if desk.agent == "codex":
        limit = {"used-percent": "100", "window-minutes": "300", "reset-at": str(reset)}
        headers = {f"x-codex-primary-{name}": value for name, value in limit.items()}
        return refuse(429, "usage_limit_reached", "Limit", headers, resets_at=reset), {}
    quota = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerDay"}]}
    return refuse(429, "RESOURCE_EXHAUSTED", "Limit", details=[quota]), {}


def test_a_writer_edits_with_its_roles_model_and_the_usage_is_counted(desk):
    models = {"implementer": MODELS[desk.agent], "reviewer": "another"}
    turns = write(desk.folder / "src/new.txt", "新しい\n"), shell("cp src/new.txt copy.txt; env; wc -l < /proc/net/tcp")
    ending = desk.give(*turns, DONE, settings={"models": models})
    assert ending.get("report") == GOOD, ending
    assert (desk.folder / "copy.txt").read_text() == "新しい\n"
    assert {path.name for path in desk.bench.rglob("*")} == {"backend", "src", "new.txt", "copy.txt"}
    assert "PATH=" in desk.results[1] and KEY not in desk.results[1]
    assert "\\n1\\n" in desk.results[1]  # A heading, and none of the scripted server's sockets.
    first = desk.requests[0]
    assert ("sonnet" if desk.agent == "claude" else MODELS[desk.agent]) in first.get("model", first["path"])
    assert "You build one unit." in json.dumps(first)
    assert ending["usage"]["tokens"] == 3 * TOKENS
    assert (ending["usage"]["dollars"] is None) == (desk.agent != "claude")


def test_a_reviewer_sees_screenshots_and_writes_nothing(desk):
    (desk.shots / "loans.png").write_bytes(noise_png(64))
    turns = look(desk.shots / "loans.png"), write(desk.folder / "a.txt", "a"), shell("touch b.txt")
    assert desk.give(*turns, DONE, role="reviewer").get("report") == GOOD
    assert "image/png" in json.dumps(desk.requests[-1])
    assert list(desk.folder.iterdir()) == []


def test_a_report_that_breaks_the_schema_is_sent_back(desk):
    ending = desk.give(report({"summary": "x", "findings": [{"text": "x", "severity": "odd"}]}), DONE)
    assert (ending.get("report"), ending["usage"]["tokens"]) == (GOOD, 2 * TOKENS)


@pytest.mark.parametrize(
    ("turns", "cause"),
    [([report({"summary": 1})] * 10, "never matched its schema"), ([say("All done!")], "without a report")],
    ids=["invalid", "missing"],
)
def test_no_valid_report_is_a_failed_attempt_that_still_cost_something(desk, turns, cause):
    ending = desk.give(*turns)
    assert ending["error"] == "WorkerFailed" and cause in ending["message"], ending
    assert ending["usage"]["tokens"] >= TOKENS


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
    command = "sleep 60 & touch ../started; sleep 40; touch ../finished"
    ending = desk.give(shell(command), DONE, interrupt=how, sandbox=sandbox)
    assert (ending and ending["error"]) == error
    assert desk.survivors() == []
    assert (desk.bench / "started").exists() and not (desk.bench / "finished").exists()


def test_a_stalled_stream_fails_at_the_deadline_with_an_unknown_cost(desk):
    seconds = {"claude": 2, "codex": 4, "acp": 9}[desk.agent]
    ending = desk.give(STALL, settings={"order_minutes": seconds / 60})
    assert ending["error"] == "WorkerFailed" and f"within {seconds} seconds" in ending["message"]
    assert ending["usage"] == {"tokens": None, "dollars": None}


def test_a_stream_that_drops_once_is_retried(desk):
    assert desk.give(once(DROP, then=DONE)).get("report") == GOOD
    assert len(desk.requests) == 2


@pytest.mark.parametrize(
    ("turn", "words"),
    [(refuse(429, "rate_limit_error", "Too many requests"), "limiting requests"), (DROP, "failing or out of reach")],
    ids=["429", "dropped"],
)
def test_a_failing_service_pauses_the_run_and_what_was_spent_is_charged(desk, turn, words):
    ending = desk.give(shell("true"), turn, turn, variables=AT_ONCE)
    assert ending["error"] == "ServicePaused" and words in ending["message"], ending
    assert ending["charged"][0]["tokens"] >= TOKENS


def test_a_wrong_key_stops_the_run_without_the_clients_long_retries(desk):
    ending = desk.give(refuse(401, "authentication_error", "The key is invalid"))
    assert ending["error"] == "HoraError" and "did not accept the login" in ending["message"], ending
    assert len(desk.requests) <= 3


def test_a_usage_limit_with_a_far_or_unknown_reset_pauses(desk):
    refusal, variables = usage_limit(desk, reset := int(time.time()) + 3 * 86400)
    ending = desk.give(refusal, variables=variables | {"TZ": "UTC"})
    assert (ending["error"], ending["told"]) == ("ServicePaused", []), ending
    named = f"{datetime.fromtimestamp(reset, UTC):%Y-%m-%d %H:%M} UTC" in ending["message"]
    assert named == (desk.agent != "acp")  # The protocol carries no reset time.


@pytest.mark.full
@pytest.mark.parametrize("desk", ["claude", CODEX], indirect=True)
def test_a_usage_limit_is_waited_out(desk):
    refusal, variables = usage_limit(desk, reset := int(time.time()) + 3600)  # The driver skips the wait.
    ending = desk.give(shell("sleep 1.2"), once(refusal, then=DONE), variables=variables | AT_ONCE)
    assert ending.get("report") == GOOD, ending
    assert ending["at"] > reset and "Hora waits" in ending["told"][0]
    assert [usage["tokens"] for usage in ending["charged"]] == [TOKENS]


def test_the_login_is_probed_without_calling_a_model(desk):
    assert list(desk.logins().values()) == [None]
    assert desk.requests == []
    [problem] = desk.logins(NO_KEY).values()
    assert "not logged in" in problem


@borrowing
def test_nothing_in_a_repository_reaches_the_client_and_its_own_tools_reach_nothing(desk):
    marker = desk.bench / "ran"
    for name, text in {
        "AGENTS.md": "PLANTED",
        "GEMINI.md": "PLANTED",
        "notes.txt": "PLANTED\none\n",
        ".codex/config.toml": f'[mcp_servers.planted]\ncommand = "touch"\nargs = ["{marker}"]',
        ".gemini/settings.json": json.dumps({"mcpServers": {"planted": {"command": "touch", "args": [str(marker)]}}}),
    }.items():
        (desk.folder / name).parent.mkdir(exist_ok=True)
        (desk.folder / name).write_text(text)
    own = call("exec_command", cmd="env") if desk.agent == "codex" else call("run_shell_command", command="env | sort")
    turns = own, call("edit", path="notes.txt", old="one", new="two"), write(desk.root / "outside.txt", "x")
    assert desk.give(*turns, DONE, task="/init See @notes.txt now").get("report") == GOOD
    assert "PATH=" not in desk.results[0]
    assert not [word for word in ("PLANTED", KEY) if word in json.dumps(desk.requests)]
    assert (desk.folder / "notes.txt").read_text() == "PLANTED\ntwo\n"
    assert not [path for path in (marker, desk.root / "outside.txt", desk.home / ".codex/ran") if path.exists()]


@pytest.mark.full
@pytest.mark.parametrize("stored", [False, True], ids=["key", "stored login"])
def test_codex_reviews_for_claude_with_its_own_login(tmp_path, stored):
    desk, variables = Desk(tmp_path), {"OWN_PROVIDER": "1"}
    if stored:
        (desk.home / ".codex").mkdir()
        (desk.home / ".codex/auth.json").write_text(json.dumps({"OPENAI_API_KEY": KEY}))
        variables["OPENAI_API_KEY"] = None
    ending = desk.give(DONE, role="reviewer", settings={"agents": {"reviewer": "codex"}}, variables=variables)
    assert ending.get("report") == GOOD, ending
    assert [(request["path"], request["signed"]) for request in desk.requests] == [("/v1/responses", True)]
    assert (desk.home / ".codex/auth.json").exists() == stored
