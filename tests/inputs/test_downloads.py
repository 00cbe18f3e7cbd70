"""Downloads, from servers that the tests start on loopback."""

import gzip
import socket
import threading
import time
from collections import Counter
from io import BytesIO
from itertools import repeat

import httpcore
import httpx
import pytest
from PIL import Image

from inputs.graphs import HEADER, hue, picture, write
from inputs.server import Reply, redirect
from kgalign.cache_folder import cache_folder
from kgalign.graph import MissingImage
from kgalign_adapters import load
from kgalign_adapters.read.images import downloads
from kgalign_adapters.read.images.addresses import PRIVATE, is_public
from kgalign_adapters.read.images.downloads import Downloads
from kgalign_adapters.read.images.hosts import Hosts
from kgalign_adapters.read.images.reader import ImageOpener
from stores import free_port


def fetch(server, *paths, timeout=10):
    source = ImageOpener(downloads=Downloads([server.host], timeout))
    return list(source([path if "://" in path else server.url + path for path in paths]))


def test_each_kind_of_answer(server):
    replies = {
        "/ok": Reply(picture("green")),
        "/moved": redirect("/ok"),
        "/zipped": Reply(gzip.compress(picture("green")), headers={"Content-Encoding": "gzip"}),
        "/svg": Reply(b'<svg viewBox="0 0 1 1"><rect width="1" height="1" fill="green"/></svg>'),
        "/gone": Reply(status=404),
        "/page": Reply(b"<!DOCTYPE html><p>Log in", headers={"Content-Type": "image/png"}),
        "/half": Reply(picture(size=(300, 300))[:100]),
        "/loop": redirect("/loop"),
        "/file": redirect("file:///picture.png"),
        "/busy": Reply(status=503, headers={"Retry-After": "0"}),
    }
    server.answer = lambda request: replies[request.path]
    found = fetch(server, *replies, "http://[::g]/a.png", "http://127.0.0.1:99999/a.png")
    assert [hue(file) for file in found[:4]] == ["green"] * 4
    assert [file.reason for file in found[4:]] == [
        "HTTP 404",
        "a web page, not a picture",
        "a damaged picture",
        "too many redirects",
        "not a valid URL",
        "HTTP 503",
        "not a valid URL",
        "not a valid URL",
    ]
    assert Counter(server.paths)["/gone"] == 1 and Counter(server.paths)["/busy"] == 3


def test_retry_after_is_honoured_and_the_user_can_be_contacted(server, monkeypatch):
    monkeypatch.setenv("KGALIGN_CONTACT", "me@example.org\r\nX-Evil: 1")
    times = []

    def answer(request):
        times.append(time.monotonic())
        return Reply(picture()) if len(times) > 1 else Reply(status=429, headers={"Retry-After": "1"})

    server.answer = answer
    assert hue(*fetch(server, "/a")) == "red"
    assert times[1] - times[0] >= 1  # a floor, which no slow machine breaks
    headers = server.requests[0].headers
    assert "me@example.org" in headers["User-Agent"] and "X-Evil" not in headers


def test_downloads_overlap_politely_and_come_in_order(server):
    barrier, lock, running = threading.Barrier(4, timeout=30), threading.Lock(), [0]
    colours = ["red", "green", "blue"] * 8

    def answer(request):
        with lock:
            running.append(running[-1] + 1)
        barrier.wait()
        with lock:
            running.append(running[-1] - 1)
        return Reply(picture(colours[int(request.path[1:])]))

    server.answer = answer
    assert [hue(file) for file in fetch(server, *(f"/{n}" for n in range(24)))] == colours
    assert max(running) == 4


def test_wikimedias_servers_share_two_turns():
    hosts = Hosts()
    commons, upload = (hosts.of(httpx.URL(f"https://{name}.wikimedia.org/")) for name in ("commons", "upload"))
    with commons.turn(), upload.turn():
        assert not commons._slots.acquire(blocking=False)


def test_small_copies_are_cached_and_a_damaged_one_is_fetched_again(server):
    server.answer = lambda request: Reply(picture("blue", "TIFF", (1500, 1000)))
    (first,) = fetch(server, "/master.tif")
    assert Image.open(BytesIO(first)).size == (448, 299)
    assert fetch(server, "/master.tif") == [first] and len(server.requests) == 1
    (entry,) = (path for path in cache_folder().rglob("*") if path.is_file())
    assert entry.stat().st_size < 10_000
    entry.write_bytes(entry.read_bytes()[:-9])
    assert fetch(server, "/master.tif") == [first] and len(server.requests) == 2


def test_iiif_servers_are_asked_for_a_thumbnail_first(server):
    served = ["/a/full/!330,330/0/default.jpg", "/static/full/max/0/default.jpg"]
    server.answer = lambda request: Reply(picture()) if request.path in served else Reply(status=404)
    links = "/a/full/full/0/default.tif", "/a/info.json", served[1]
    assert [hue(file) for file in fetch(server, *links)] == ["red"] * 3
    assert links[0] not in server.paths


def test_a_dead_host_is_given_up_and_tried_again_next_run(server):
    server.answer = lambda request: None
    paths = [f"/{number}" for number in range(200)]
    assert set(fetch(server, *paths, timeout=0.2)) == {MissingImage("no whole answer")}
    assert len(server.requests) < 16
    server.answer = lambda request: Reply(picture())
    assert hue(*fetch(server, "/0")) == "red"


def test_a_closed_port_is_given_up():
    host = f"127.0.0.1:{free_port()}"
    found = ImageOpener(downloads=Downloads([host]))([f"http://{host}/{number}" for number in range(500)])
    assert set(found) == {MissingImage("the server cannot be reached")}


def test_without_a_network_most_hosts_are_not_even_tried(monkeypatch):
    asked = []

    def no_answer(host, *arguments, **options):
        asked.append(host)
        time.sleep(0.05)
        raise socket.gaierror(socket.EAI_AGAIN, "no answer")

    monkeypatch.setattr(socket, "getaddrinfo", no_answer)
    found = list(ImageOpener(downloads=Downloads(timeout=0.1))([f"http://h{n}.invalid/a" for n in range(300)]))
    assert found[-1] == MissingImage("no network") and len(asked) <= 32


@pytest.mark.parametrize(
    "reply",
    [
        Reply(b"", headers={"Content-Length": "1000001"}),
        Reply(repeat(b"x" * 65536)),
        Reply(gzip.compress(bytes(3_000_000)), headers={"Content-Encoding": "gzip"}),
    ],
    ids=["declared", "endless", "compressed"],
)
def test_a_download_stops_at_the_limit(server, monkeypatch, reply):
    monkeypatch.setattr(downloads, "MAX_IMAGE_BYTES", 1_000_000)
    server.answer = lambda request: reply
    assert fetch(server, "/a")[0].reason.startswith("larger than")


def test_a_trickle_is_cut_off(server):
    server.answer = lambda request: Reply(b"x" for _ in iter(lambda: server.closing.wait(0.01), True))
    assert fetch(server, "/a", timeout=0.05)[0].reason in ("no whole answer", "the server cannot be reached")


def test_loopback_is_refused_by_default(server, tmp_path):
    links = ", ".join(f"<http://{host}:{server.port}/a.png>" for host in ("127.0.0.1", "localhost", "2130706433"))
    graph = load(write(tmp_path / "g.ttl", f"{HEADER} :a foaf:depiction {links} ."))
    assert list(graph.read_images(graph.image_links)) == [MissingImage(PRIVATE)] * 3
    assert not server.requests


def test_a_redirect_cannot_leave_the_allowed_host(server, other_server):
    server.answer = lambda request: redirect(f"{other_server.url}/a.png")
    assert fetch(server, "/a") == [MissingImage(PRIVATE)]
    assert not other_server.requests


def test_the_address_that_was_checked_is_the_one_connected_to(monkeypatch):
    answers, connected = iter(["1.2.3.4"]), []

    def connect(self, address, *arguments):
        connected.append(address)
        raise httpcore.ConnectError

    monkeypatch.setattr(httpcore.SyncBackend, "connect_tcp", connect)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", (next(answers, "127.0.0.1"), 80))])
    assert list(ImageOpener(downloads=Downloads())(["http://rebinding.invalid/a"])) == [MissingImage(PRIVATE)]
    assert connected == ["1.2.3.4"]


def test_a_proxy_is_used_but_opens_no_private_address(server, other_server, monkeypatch):
    monkeypatch.setenv("http_proxy", other_server.url)
    other_server.answer = lambda request: Reply(picture())
    allowed, private = fetch(server, "/a", f"http://localhost:{server.port}/b")
    assert (hue(allowed), private) == ("red", MissingImage(PRIVATE))
    assert other_server.paths == [f"{server.url}/a"]


def test_which_addresses_are_public():
    private = "10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1 fd00::1 fec0::1"
    wrapped = "::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1::"
    assert not any(map(is_public, f"{private} {wrapped}".split()))
    assert all(map(is_public, ["1.2.3.4", "2620::1", "64:ff9b::1.2.3.4"]))


def test_an_image_folder_turns_downloads_off(server, tmp_path):
    path = write(tmp_path / "g.ttl", f"{HEADER} :a foaf:depiction <{server.url}/a.png> .")
    graph = load(path, images=tmp_path, downloads=Downloads([server.host]))
    assert list(graph.read_images(graph.image_links)) == [MissingImage("not in the image folder")]
    assert not server.requests
