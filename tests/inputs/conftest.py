import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from inputs.server import Server


@pytest.fixture(autouse=True)
def clean_environment(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> None:
    """An empty cache, and no proxy between a test and its own server."""
    monkeypatch.setenv("KGALIGN_CACHE", str(tmp_path_factory.mktemp("cache")))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def server() -> Iterator[Server]:
    with Server() as running:
        yield running


@pytest.fixture
def other_server() -> Iterator[Server]:
    with Server() as running:
        yield running


@pytest.fixture
def shared(tasks: Path) -> Path:
    return tasks.parent
