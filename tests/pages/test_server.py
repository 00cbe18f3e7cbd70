"""The review's guards and its command, against a server that each test starts on loopback."""

import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from cli.conftest import kgalign
from pages.samples import log
from runs.test_folder import disk_with_room_for

ITALY = "left/2?with=1"
REJECT = "action=reject&seen=doubted+seed+1+2"


def request(url, body=None, **headers):
    parts = urlsplit(url)
    own = {"Origin": f"http://{parts.netloc}", "Content-Type": "application/x-www-form-urlencoded"}
    connection = HTTPConnection(parts.netloc)
    connection.request("POST" if body else "GET", f"{parts.path}?{parts.query}", body, own | headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode(), response.headers


def test_only_its_own_address_host_and_origin_are_served(run, serve):
    server = serve(run)
    assert server.server_address[0] == "127.0.0.1"
    status, _, headers = request(server.url)
    assert status == 200
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert {request(f"http://{server.hosts[0]}/{path}")[0] for path in ("", "run.json", "x/answers")} == {403}
    assert request(server.url, Host="rebound.example")[0] == 403
    assert request(server.url + ITALY, REJECT, Host="rebound.example", Origin="http://rebound.example")[0] == 403
    assert request(server.url + ITALY, REJECT, Origin="null")[0] == 403
    assert log(run) == []


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("left/999", None),
        ("left/2?with=-1", REJECT),
        ("left/2", REJECT),
        ("?class=x", None),
        ("?from=low", None),
        (ITALY, "action=maybe&seen="),
        (ITALY, "action=none&seen=&listed=999"),
    ],
)
def test_what_names_no_entity_or_action_is_refused(run, serve, path, body):
    assert request(serve(run).url + path, body)[0] == 400
    assert log(run) == []


def test_an_answer_or_an_undo_sent_twice_counts_once(run, serve):
    server = serve(run)
    request(server.url + "left/3?with=2", "action=reject&seen=linked+2+3")
    assert request(server.url + ITALY, REJECT)[0] == request(server.url + ITALY, REJECT)[0] == 303
    assert log(run) == [("lyon", "lyon", "reject"), ("italy", "it", "reject")]
    undo = f"token={server.workbench.review.last_answer().token}"
    assert request(server.url + "undo", undo)[0] == request(server.url + "undo", undo)[0] == 303
    assert log(run) == [("lyon", "lyon", "reject")]


def test_the_page_does_not_move_on_from_a_decision_that_was_not_saved(run, serve):
    server = serve(run)
    with disk_with_room_for(10):
        assert request(server.url + ITALY, REJECT)[0] == 500
    assert log(run) == []
    assert "0 rejected" in request(server.url)[1]


def test_a_log_spoilt_during_the_review_is_named_and_left_alone(run, serve):
    server = serve(run)
    (run / "decisions.tsv").write_text("half a line")
    status, message, _ = request(server.url + ITALY, REJECT)
    assert (status, (run / "decisions.tsv").read_text()) == (500, "half a line")
    assert "line 1" in message


def test_a_port_that_is_taken_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = kgalign("review", run, "--port", taken.getsockname()[1])
    assert result.status == 2
    assert "Choose another --port" in result.err


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_the_command_serves_until_it_is_stopped_and_leaves_a_fresh_report(run, stop):
    command = [sys.executable, "-m", "kgalign_cli", "review", run]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)
    ) as process:
        try:
            url = process.stderr.readline().split()[-1]
            assert "Another kgalign" in kgalign("review", run).err
            assert request(url + ITALY, REJECT)[0] == 303
        finally:
            process.send_signal(stop)
        assert "1 rejected" in process.stderr.read()
    assert process.returncode == 0
    assert "1 rejected" in (run / "report.html").read_text()
