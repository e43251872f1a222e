"""A model service that plays a script, for real clients to talk to on loopback.

    python -m clients.server SCRIPT.json LOG.jsonl COMMAND...

serves while the command runs, and points its clients at itself. A script maps a piece of text to the
turns of each conversation whose first message holds that text. The turn is chosen by the length of the
conversation, so a retry meets the same turn, and conversations may run at the same time. Turns are
vendor-neutral: another vendor needs a class in `dialects` and its variables in `Server.variables`.
"""

import json
import os
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from clients.dialects import dialect_of


def say(text):
    return {"text": text}


def call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


def shell(command, **more):
    return call("shell", command=command, **more)


def write(path, content):
    return call("write", path=str(path), content=content)


def look(path):
    return call("look", path=str(path))


def report(value):
    return {"tool": "report", "arguments": value}


def refuse(status, kind, message, headers=None, **details):
    return {"status": status, "kind": kind, "message": message, "headers": headers or {}, "details": details}


def once(failure, then):
    return {"first": failure, "then": then}


DROP = {"text": "Half a sent", "cut": "drop"}
STALL = {"text": "Half a sent", "cut": "stall"}


class Server(ThreadingHTTPServer):
    def __init__(self, script, log):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.log = script, log
        self._visits = Counter()
        self._lock = threading.Lock()

    def variables(self):
        address = f"http://127.0.0.1:{self.server_port}"
        return dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "SCRIPTED_URL"), address)

    def turn(self, request, opening, number):
        with self._lock:
            with self.log.open("a") as stream:
                stream.write(json.dumps(request) + "\n")
            self._visits[opening, number] += 1
            first = self._visits[opening, number] == 1
        turns = next((turns for text, turns in self.script.items() if text in opening), [])
        turn = turns[number] if number < len(turns) else say("The script has no more turns.")
        return turn["first" if first else "then"] if "first" in turn else turn

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # Tests end clients in mid-request.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        dialect = dialect_of(self.path.partition("?")[0])
        if dialect is None:
            self.send_error(404)
            return
        request = json.loads(body) | {"path": self.path, "signed": bool(self.headers["Authorization"])}
        opening, number = dialect.position(request)
        turn = self.server.turn(request, opening, number)
        if "status" in turn:
            answer = json.dumps(dialect.error(turn)).encode()
            self._begin(turn["status"], "application/json", len(answer), turn["headers"])
            self.wfile.write(answer)
            return
        chunks = [dialect.frame(event).encode() for event in dialect.events(request, turn, number)]
        self._begin(200, "text/event-stream", sum(map(len, chunks)), {})
        self.wfile.write(b"".join(chunks[:2] if "cut" in turn else chunks))
        if turn.get("cut") == "stall":
            self.rfile.read(1)  # Until the client hangs up.
        self.close_connection = "cut" in turn

    def do_GET(self):
        self.send_error(426 if self.headers["Upgrade"] else 404)  # Codex tries a WebSocket first.

    def _begin(self, status, kind, length, headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": str(length), **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = Server(json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2]))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run(sys.argv[3:], env=os.environ | server.variables()).returncode)
