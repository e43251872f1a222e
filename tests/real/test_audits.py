"""The packs' dependency audits, against a stand-in for their databases on this machine."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest

from hora.gates.scan import read_results
from hora.gates.verdict import Fault
from hora.stack.boilerplate import create_repository, layers_of
from hora.stack.handbook import Handbook, read_toml
from hora.stack.packs import find_pack
from hora.stack.processes import Checkout

pytestmark = [pytest.mark.full, pytest.mark.parametrize("pack", ["backend", "frontend"])]
ADVISORY = {"id": 1, "url": "advisories/TEST-1", "title": "Bad", "severity": "high", "vulnerable_versions": "*"}


class Database(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/osv":
            others = [{}] * (len(json.loads(asked)["queries"]) - 1)
            self.answer({"results": [{"vulns": [{"id": "TEST-1"}]}, *others]})
        else:
            self.answer({"react": [ADVISORY]})

    def do_GET(self):
        self.answer({"name": unquote(self.path[1:]), "versions": {}})

    def answer(self, body):
        self.send_response_only(503 if self.server.down else 200)
        self.end_headers()
        self.wfile.write(b"" if self.server.down else json.dumps(body).encode())


def audit(pack, tmp_path, *, down):
    folder = tmp_path / pack
    [origin] = read_toml(find_pack(pack).folder / "handbook/stack.toml", Handbook).origins.values()
    create_repository(tmp_path, origin, folder, tmp_path / "draft", {"origin": pack}, layers_of(origin, ["rest"]))
    with HTTPServer(("127.0.0.1", 0), Database) as server:
        server.down, url = down, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "HORA_OUT": str(tmp_path / "report")}
        env |= {"npm_config_registry": url, "npm_config_update_notifier": "false", "no_proxy": "127.0.0.1"}
        commands = {"backend": [sys.executable, "-I", "tools/audit.py", f"{url}/osv"]}
        subprocess.run(commands.get(pack, ["node", "tools/audit.mjs"]), cwd=folder, env=env, check=True)
        server.shutdown()
    return read_results((tmp_path / "report").read_bytes(), Checkout(pack, folder, origin))


def test_a_known_vulnerability_is_a_finding(pack, tmp_path):
    [found] = audit(pack, tmp_path, down=False)
    assert "TEST-1" in found["text"]


def test_a_database_that_is_down_is_never_a_pass(pack, tmp_path):
    with pytest.raises(Fault, match="database could not be reached"):
        audit(pack, tmp_path, down=True)
