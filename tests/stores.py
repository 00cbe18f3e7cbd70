"""Real triple stores on loopback, as pytest fixtures.

Each store starts once a session, so give every test a named graph of its own. A test skips where its store is not
installed, unless KGALIGN_REQUIRE_STORES is set, as in CI.
"""

import os
import shutil
import socket
import subprocess
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

VIRTUOSO_ROW_CAP = 10_000
_VIRTUOSO_INI = """
[Database]
DatabaseFile = store.db
ErrorLogFile = store.log
LockFile = store.lck
TransactionFile = store.trx
xa_persistent_file = store.pxa
[TempDatabase]
DatabaseFile = temp.db
TransactionFile = temp.trx
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
NumberOfBuffers = 10000
ThreadsPerQuery = 1
CaseMode = 2
[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerThreads = 4
Charset = UTF-8
[SPARQL]
ResultSetMaxRows = {row_cap}
"""


@dataclass(frozen=True)
class Store:
    """A running store. `query_url` is open to all; `update_url` needs `user` and `password` where there are any."""

    query_url: str
    update_url: str
    graph_store_url: str
    user: str = ""
    password: str = ""

    def put(self, graph: str, ntriples: bytes) -> None:
        """Replace a named graph, without kgalign's help."""
        auth = httpx.DigestAuth(self.user, self.password) if self.user else None
        with httpx.Client(auth=auth, trust_env=False, timeout=60) as client:
            client.get(self.graph_store_url, params={"graph": graph})  # gets Digest's challenge before the upload
            headers = {"Content-Type": "text/turtle"}
            client.put(
                self.graph_store_url, params={"graph": graph}, content=ntriples, headers=headers
            ).raise_for_status()

    def environment(self) -> dict[str, str]:
        """The variables that give kgalign this store's credentials."""
        values = {"URL": self.update_url, "USER": self.user, "PASSWORD": self.password}
        return {f"KGALIGN_STORE_{name}": value for name, value in values.items()} if self.user else {}


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


@contextmanager
def _running(program: str, arguments: list[str], folder: Path, query_url: str) -> Iterator[None]:
    path = shutil.which(program, path=sysconfig.get_path("scripts")) or shutil.which(program)
    if not path:
        (pytest.fail if os.environ.get("KGALIGN_REQUIRE_STORES") else pytest.skip)(f"{program} is not installed")
    log = folder / "output.txt"
    with log.open("wb") as output:
        process = subprocess.Popen([path, *arguments], cwd=folder, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 180
        while not _answers(query_url):
            if process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"{program} did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield
    finally:
        process.kill()
        process.wait()


def _answers(query_url: str) -> bool:
    try:
        return httpx.get(query_url, params={"query": "ASK {}"}, trust_env=False).is_success
    except httpx.TransportError:
        return False


@pytest.fixture(scope="session")
def oxigraph(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Store]:
    address = f"127.0.0.1:{free_port()}"
    store = Store(*(f"http://{address}/{path}" for path in ("query", "update", "store")))
    with _running("oxigraph", ["serve", "--bind", address], tmp_path_factory.mktemp("oxigraph"), store.query_url):
        yield store


@pytest.fixture(scope="session")
def virtuoso(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Store]:
    """A new database, with the account that every new one has."""
    folder, port = tmp_path_factory.mktemp("virtuoso"), free_port()
    settings = _VIRTUOSO_INI.format(sql_port=free_port(), http_port=port, row_cap=VIRTUOSO_ROW_CAP)
    (folder / "virtuoso.ini").write_text(settings)
    urls = (f"http://127.0.0.1:{port}/{path}" for path in ("sparql", "sparql-auth", "sparql-graph-crud-auth"))
    store = Store(*urls, user="dba", password="dba")
    with _running("virtuoso-t", ["-f", "-c", "virtuoso.ini"], folder, store.query_url):
        yield store


@pytest.fixture(params=["oxigraph", "virtuoso"])
def store(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Store:
    """Each store in turn, with its credentials in the environment."""
    running: Store = request.getfixturevalue(request.param)
    for name, value in running.environment().items():
        monkeypatch.setenv(name, value)
    return running
