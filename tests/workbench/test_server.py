"""The server answers its own user's pages, and serves nothing else."""

import json
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil

from tests.helpers import run
from tests.workbench.bench import LOANS, settings_in, unopened


def ask(address, path="", body=None, **headers):
    url = urlsplit(address)
    connection = HTTPConnection(url.hostname, url.port)
    content = None if body is None else body if isinstance(body, bytes) else json.dumps(body)
    connection.request("GET" if body is None else "POST", url.path + path, content, headers)
    response = connection.getresponse()
    return response.status, response.read().decode(), response.headers


def test_token_host_and_origin_are_checked_and_only_the_pack_is_served(tmp_path, serve):
    bench = unopened(tmp_path, LOANS[:1500])
    server = serve(bench)
    address, root = server.address, server.address.rsplit("/", 2)[0]
    edit = {"move": "take_out", "name": "usage", "revision": bench.revision}
    before = bench.path.read_bytes()

    assert ask(address)[0] == ask(address, Host="localhost:9")[0] == 200
    assert "script-src 'nonce-" in ask(address)[2]["Content-Security-Policy"]
    for wrong in (f"{root}/", f"{root}/status", f"{address[:-2]}/", f"{root}/%C3%A9/"):
        assert ask(wrong)[0] == 403
    for host in ("example.com", "127.0.0.1.example.com", "localhost@example.com"):
        assert ask(address, Host=host)[0] == 403
    for origin in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:9"}):
        assert ask(address, "edit", edit, **origin)[0] == 403
    assert ask(address, "edit", b"", Origin=root, **{"Content-Length": "2000000"})[0] == 403
    for body in (b"{", b"[]", b'{"move": 1}', b'{"name": "\\ud800"}'):
        assert ask(address, "edit", body, Origin=root)[0] == 400
    assert ask(address, "edit", edit | {"revision": "old"}, Origin=root)[0] == 409
    assert ask(address, "edit", edit | {"move": "delete"}, Origin=root)[0] == 422
    assert bench.path.read_bytes() == before

    assert ask(address, "pack/report.html")[0] == 404
    assert ask(address, "edit", edit | {"move": "build"}, Origin=root)[0] == 200
    assert ask(address, "pack/report.html")[0] == 200
    for path in ("pack/../loans.csv", "pack/%2e%2e/card.toml", f"pack/{tmp_path}/loans.csv", "x"):
        assert ask(address, path)[0] == 404

    status, _, headers = ask(server.single_use_address)
    assert (status, root + headers["Location"]) == (307, address)
    assert ask(server.single_use_address)[0] == 403


def test_the_command_starts_from_a_table_and_listens_on_loopback_alone(tmp_path):
    LOANS[:1500].to_csv(tmp_path / "loans.csv", index=False)
    command = [sys.executable, "-m", "scorecard_report", "edit", "loans.csv", "--target", "bad"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--no-browser"], cwd=tmp_path, **pipes) as process:
        try:
            address = next(line for line in process.stdout if line.startswith("http")).strip()
            assert ask(address)[0] == 200
            open_to = psutil.Process(process.pid).net_connections()
            assert [one.laddr.ip for one in open_to if one.status == "LISTEN"] == ["127.0.0.1"]
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 0
    assert 'target = "bad"' in (tmp_path / "scorecard.toml").read_text()


def test_the_command_refuses_clearly_and_writes_nothing(tmp_path):
    path = settings_in(tmp_path, LOANS[:100])
    data, new = tmp_path / "loans.csv", tmp_path / "new.toml"
    assert "already exists" in run("edit", data, "--target", "bad", "--settings", path, status=2)
    assert "Set target there" in run("edit", path, "--target", "bad", status=2)
    assert "no settings file" in run("edit", new, status=2)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = ("--port", taken.getsockname()[1])
        said = run("edit", data, "--target", "bad", "--settings", new, *port, status=2)
    assert "Choose another --port" in said and not new.exists()
