"""Entity alignment for knowledge graphs: `align(left, right)` gives an `Alignment`."""

from importlib import import_module
from typing import TYPE_CHECKING

from kgalign.errors import InputError
from kgalign.settings import Settings

if TYPE_CHECKING:
    from kgalign.alignment import Alignment, Link
    from kgalign.graph import Graph
    from kgalign.pipeline import align

__all__ = ["Alignment", "Graph", "InputError", "Link", "Settings", "align"]

_MODULES = {"Alignment": "alignment", "Link": "alignment", "Graph": "graph", "align": "pipeline"}


def __getattr__(name: str) -> object:
    """Import on first use, so that nobody waits for torch who does not need it."""
    if name not in _MODULES:
        raise AttributeError(f"module 'kgalign' has no attribute {name!r}")
    return getattr(import_module(f"kgalign.{_MODULES[name]}"), name)
