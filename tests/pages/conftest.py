import os
import threading

import pytest

from cli.conftest import aligned, first_run, run  # noqa: F401 - fixtures
from clusters.conftest import towns  # noqa: F401 - a fixture
from kgalign_adapters.pages.reviewing import review_of
from kgalign_adapters.pages.server import ReviewServer
from kgalign_adapters.runs import read_run
from pages import browsers


@pytest.fixture(scope="package", params=list(browsers.PROGRAMS))
def driver(request):
    if not all(browsers.programs(request.param)):
        missing = f"{' and '.join(browsers.PROGRAMS[request.param])} are not both installed"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(missing)
    with browsers.start(request.param) as started:
        yield started


@pytest.fixture
def page(driver):
    page = browsers.Page(driver)
    page.resize(1280, 800)
    return page


@pytest.fixture
def serve():
    """Starts a review of a run folder on loopback. Starting another ends the one before, as a restart does."""
    running = []

    def stop():
        for server, thread in running:
            server.shutdown()
            thread.join()
        running.clear()

    def start(folder, audit_size=0):
        stop()
        server = ReviewServer(review_of(read_run(folder), audit_size))
        running.append((server, threading.Thread(target=server.serve_forever, args=[0.01])))
        running[-1][1].start()
        return server

    yield start
    stop()
