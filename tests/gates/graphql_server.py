"""A small GraphQL backend. $FAULT names one thing for it to get wrong."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from graphql import GraphQLError, build_schema, graphql_sync

FAULT = os.environ["FAULT"]
SDL = """
scalar Date
input SignInInput { name: String! }
type Session { token: String! }
input AddNoteInput { text: String!, due: Date }
type ServersOwnName { id: Int!, text: String!, due: Date }
type Query { ready: Boolean!, note(noteId: Int!): ServersOwnName! }
type Mutation { signIn(input: SignInInput!): Session!, addNote(input: AddNoteInput!): ServersOwnName! }
"""
EXPORTS = {
    "nullable": ("id: Int!, text: String!", "id: Int!, text: String"),
    "leak": ("type Session { token: String!", "type Session { hash: String!, token: String!"),
    "undeclared": ("ready: Boolean!", "ready: Boolean!, everything: [String!]!"),
    "behind ready": ("ready: Boolean!", "ready: [String!]!"),
    "namesake": ("ready: Boolean!", "ready: Boolean!, addNote: [String!]!"),
    "renamed input": ("AddNoteInput", "NoteInput"),
    "arguments": ("type Session { token:", "type Session { token(of: String):"),
}
notes = []


def refuse(code, message=""):
    raise GraphQLError(message or code, extensions={"code": code})


def caller(info):
    return info.context if info.context in ("one", "two") or FAULT == "open" else refuse("unauthenticated")


def add_note(info, input):
    owner = caller(info)
    if not input["text"].strip():
        if FAULT == "crash":
            raise ValueError("blank")
        refuse("blank" if FAULT == "code" else "invalid")
    notes.append({"id": len(notes) + 1, "text": input["text"], "due": None, "owner": owner})
    return notes[-1]


def note(info, noteId):
    owner = caller(info)
    own = (each for each in notes if each["id"] == noteId and (each["owner"] == owner or FAULT == "trespass"))
    return next(own, None) or refuse("not_found", f"No note {noteId}" + str(notes) * (FAULT == "telling"))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self, status=200, body=None):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not isinstance(variables := sent["variables"] or {}, dict):
            return self.do_GET(400, "Variables must be an object")
        root = {"signIn": lambda _, input: {"token": input["name"]}, "addNote": add_note, "note": note}
        result = graphql_sync(SCHEMA, sent["query"], root, self.headers["X-Token"], variables)
        return self.do_GET(200, result.formatted)


SCHEMA = build_schema(SDL)
if sys.argv[1] == "export":
    Path(os.environ["HORA_OUT"]).write_text(SDL.replace(*EXPORTS.get(FAULT, ("", ""))))
else:
    HTTPServer(("127.0.0.1", int(os.environ["HORA_PORT"])), Handler).serve_forever()
