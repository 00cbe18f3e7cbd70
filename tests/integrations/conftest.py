import gc
import os
import uuid

import pytest

from kgalign_cli.main import main
from stores import oxigraph, store, virtuoso  # noqa: F401


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def cheap_collections():
    """PyKEEN collects garbage after every epoch, which would walk all of torch each time."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def graph():
    """A graph name that no other test has."""
    return f"http://graphs.example/é/{uuid.uuid4()}"


@pytest.fixture
def kgalign(capsys):
    """Runs the command, and gives its exit status, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as exit_:
            main(list(map(str, arguments)))
        return exit_.value.code, *capsys.readouterr()

    return run
