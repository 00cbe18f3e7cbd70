"""The review page in a real browser, and its guards, against a server that each test starts on loopback."""

import signal
import subprocess
import sys
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from cli.conftest import kgalign
from kgalign_adapters import read_links
from kgalign_adapters.pages.reviewing import Review
from kgalign_adapters.pages.server import ReviewServer
from kgalign_adapters.runs import Run
from kgalign_adapters.runs.decisions import Decision, read_decisions
from runs.samples import MARKUP, A, B
from runs.test_folder import disk_with_room_for


@pytest.fixture
def serve(run):
    servers = []

    def start(audit_size=0):
        servers.append(ReviewServer(Review(Run(run), audit_size)))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01]).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)
    return shown(page)


def shown(page):
    return page.locator(".pair h3").all_inner_texts()


def request(server, method="GET", *, path=None, query="", body=None, **headers):
    connection = HTTPConnection(*server.server_address)
    connection.request(method, f"{path or server.secret_path}?{query}", body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode(), response.headers


def answer(server, *, step=0, query="left=3&asked=2&shown=2", **headers):
    headers = {"Origin": f"http://{server.hosts[0]}"} | headers
    return request(server, "POST", query=query, body=f"step={step}&action=reject", **headers)[0]


def test_accept_reject_choose_skip_and_undo_by_keyboard(run, serve, page):
    page.goto(serve().url)
    assert shown(page) == ["Italy", "Italien"]  # the doubted seed comes first

    assert press(page, "r") == ["Nice", "Nizza"]
    assert read_decisions(run) == [Decision(A + "italy", B + "it", "reject")]
    assert (A + "italy", B + "it") not in read_links(run / "sameas.nt")

    assert press(page, "2") == ["Nice", "Nizza Monferrato"]
    assert "IT-AT" in page.inner_text(".against >> nth=0")
    assert press(page, "a") == ["Lyon", "Lyon"]
    assert (A + "nice", B + "monferrato") in read_links(run / "sameas.nt")

    assert press(page, "u") == ["Nice", "Nizza"]
    assert len(read_decisions(run)) == 1
    assert press(page, "s") == ["Nice", "Nizza Monferrato"]
    assert press(page, "u") == ["Nice", "Nizza"]
    press(page, "A")

    assert kgalign("export", run, "--to", run.parent / "out.nt").status == 0
    assert (A + "nice", B + "nizza") in read_links(run.parent / "out.nt")
    assert (run.parent / "out.nt").read_bytes() == (run / "sameas.nt").read_bytes()


def test_an_audit_hides_the_confidence_and_ends_in_a_measured_precision(run, serve, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(serve(audit_size=10).url)
    names = []
    for key in "ara":
        names.append(shown(page)[0])
        assert "0." not in page.inner_text(".others")
        assert page.locator(".verdict, main script, [onerror]").count() == 0
        assert page.locator(".pair img").count() == 2 * (names[-1] == "Paris")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        press(page, key)
    assert set(names) == {"Paris", "Lyon", MARKUP}
    assert page.title() == "kgalign review"
    assert "Measured precision 66.7% (95% interval 20.8% to 93.9%)" in page.inner_text("#tally")
    assert "Measured precision 66.7%" in kgalign("report", run).err


def test_a_page_of_another_origin_cannot_read_frame_or_post_even_with_the_address(run, serve, page):
    server = serve()
    page.route("http://127.0.0.1:*/other", lambda route: route.fulfill(body="<body></body>", content_type="text/html"))
    page.goto(f"http://{serve().hosts[0]}/other")
    assert page.evaluate("url => fetch(url).then(it => it.text(), () => 'blocked')", server.url) == "blocked"

    page.set_content(f'<iframe src="{server.url}"></iframe>')
    assert page.frames[1].locator(".pair").count() == 0

    form = f'<form method="post" action="{server.url}?left=3&asked=2&shown=2"><input name="step" value="0">'
    page.set_content(form + '<button name="action" value="accept">')
    with page.expect_response(lambda response: response.request.method == "POST") as posted:
        page.click("button")
    assert posted.value.status == 403
    assert read_decisions(run) == []


def test_only_its_own_address_host_and_origin_are_served(run, serve):
    server = serve()
    assert server.server_address[0] == "127.0.0.1"
    assert request(server)[0] == 200
    assert request(server, path="/")[0] == request(server, path="/run.json")[0] == 403
    assert request(server, Host="rebound.example")[0] == 403
    assert answer(server, Host="rebound.example", Origin="http://rebound.example") == 403
    assert answer(server, Origin="null") == 403
    assert answer(server, query="left=-1&asked=2&shown=2") == answer(server, query="left=x") == 400
    assert read_decisions(run) == []


def test_an_answer_sent_twice_counts_once(run, serve):
    server = serve()
    assert answer(server) == answer(server) == 303
    assert len(read_decisions(run)) == 1


def test_the_page_does_not_move_on_from_a_decision_that_was_not_saved(run, serve):
    server = serve()
    with disk_with_room_for(10):
        assert answer(server) == 500
    assert read_decisions(run) == []
    assert "0 rejected" in request(server)[1]


def test_undo_reaches_into_an_earlier_sitting(run):
    earlier = Review(Run(run))
    pair = earlier.next_pair()
    earlier.decide(pair, pair, "reject")
    later = Review(Run(run))
    assert later.undo() == pair
    assert (read_decisions(run), later.can_undo(), later.links) == ([], False, 5)


def test_the_command_serves_until_ctrl_c_and_then_renews_the_report(run):
    command = [sys.executable, "-m", "kgalign_cli", "review", run]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = urlsplit(process.stderr.readline().split()[-1])
            connection = HTTPConnection(url.netloc)
            origin = {"Origin": f"http://{url.netloc}"}
            connection.request("POST", f"{url.path}?left=3&asked=2&shown=2", "step=0&action=reject", origin)
            assert connection.getresponse().status == 303
            assert "Another kgalign" in kgalign("review", run).err
        finally:
            process.send_signal(signal.SIGINT)
        assert "1 rejected" in process.stderr.read()
    assert process.returncode == 0
    assert "1 rejected" in (run / "report.html").read_text()
