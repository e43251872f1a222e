"""A model service that plays a script, for real clients to talk to on loopback.

    python -m clients.server SCRIPT.json LOG.jsonl COMMAND...

serves while the command runs, and points its clients at itself. A script maps a piece of text to the
turns of each conversation whose first message holds that text. The turn is chosen by the length of the
conversation, so a retry meets the same turn, and conversations may run at the same time. Turns are
vendor-neutral: another vendor needs an entry in `DIALECTS` and its variables in `Server.variables`.
"""

import json
import os
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 200, 50


def say(text):
    return {"text": text}


def call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


def shell(command, **more):
    return call("mcp__hora__shell", command=command, **more)


def report(value):
    return {"tool": "StructuredOutput", "arguments": value}


def refuse(status, kind, message, headers=None):
    return {"status": status, "kind": kind, "message": message, "headers": headers or {}}


def once(failure, then):
    return {"first": failure, "then": then}


DROP = {"text": "Half a sent", "cut": "drop"}
STALL = {"text": "Half a sent", "cut": "stall"}


class Messages:
    """Anthropic's streaming format."""

    @staticmethod
    def position(request):
        """The opening of the conversation, and how many turns the model has had."""
        roles = [message["role"] for message in request["messages"]]
        turns = roles.count("assistant")
        opening = request["messages"][: roles.index("assistant") if turns else None]
        return json.dumps(opening, ensure_ascii=False), turns

    @staticmethod
    def error(turn):
        return {"type": "error", "error": {"type": turn["kind"], "message": turn["message"]}}

    @staticmethod
    def events(request, turn, number):
        if "tool" in turn:
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": turn["tool"], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(turn["arguments"])}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn["text"]}
        usage = {"input_tokens": INPUT_TOKENS, "cache_read_input_tokens": CACHED_TOKENS, "output_tokens": 0}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
        stop = {"stop_reason": "tool_use" if "tool" in turn else "end_turn"}
        return [
            {"type": "message_start", "message": message | {"model": request["model"], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}},
            {"type": "message_stop"},
        ]


DIALECTS = {"/v1/messages": Messages}


class Server(ThreadingHTTPServer):
    def __init__(self, script, log):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.log = script, log
        self._visits = Counter()
        self._lock = threading.Lock()

    def variables(self):
        return {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.server_port}"}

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
        dialect = DIALECTS.get(self.path.partition("?")[0])
        if dialect is None:
            self.send_error(404)
            return
        request = json.loads(body)
        opening, number = dialect.position(request)
        turn = self.server.turn(request, opening, number)
        if "status" in turn:
            answer = json.dumps(dialect.error(turn)).encode()
            self._begin(turn["status"], "application/json", len(answer), turn["headers"])
            self.wfile.write(answer)
            return
        events = dialect.events(request, turn, number)
        chunks = [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode() for event in events]
        self._begin(200, "text/event-stream", sum(map(len, chunks)), {})
        self.wfile.write(b"".join(chunks[:2] if "cut" in turn else chunks))
        if turn.get("cut") == "stall":
            self.rfile.read(1)  # Until the client hangs up.
        self.close_connection = "cut" in turn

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
