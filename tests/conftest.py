"""Fixtures that every part of the suite may use."""

import signal
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def pytest_configure():
    """A shell starts a background job with Ctrl-C ignored, and the commands that tests interrupt would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """The tests share a cache with each other, and never with the user."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGALIGN_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def name_model():
    """A real multilingual model that is a quarter of the default's size."""
    return "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@pytest.fixture(scope="session")
def example():
    return ROOT / "examples" / "countries"


@pytest.fixture(scope="session")
def tasks():
    folder = ROOT.parent / "shared" / "tasks"
    if not folder.is_dir():
        pytest.skip("the benchmark tasks are not here")
    return folder
