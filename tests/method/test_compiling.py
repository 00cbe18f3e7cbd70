"""Compiled loops where the package's folder and the home folder cannot be written, as in many containers."""

import runpy

import pytest

SOURCE = """
from kgalign.numerics.compiling import kernel

@kernel()
def double(number):
    return 2 * number
"""


@pytest.mark.parametrize(("cache", "kept"), [("cache", 1), ("__pycache__", 0)])
def test_a_kernel_needs_none_of_numbas_folders(cache, kept, tmp_path, monkeypatch):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # not even root can make a folder here
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(blocked))
    monkeypatch.setenv("KGALIGN_CACHE", str(tmp_path / cache))
    (tmp_path / "loops.py").write_text(SOURCE)
    assert runpy.run_path(str(tmp_path / "loops.py"))["double"](21) == 42
    assert len(list(tmp_path.glob("cache/kernels/*/*.nbc"))) == kept
