"""kgalign with PyKEEN. See docs/pykeen.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kgalign_adapters.pykeen.merging import merged_factory, merged_labels
    from kgalign_adapters.pykeen.representation import MEAformerRepresentation
    from kgalign_adapters.read.factories import load_dataset

__all__ = ["MEAformerRepresentation", "load_dataset", "merged_factory", "merged_labels"]

_MODULES = {
    "MEAformerRepresentation": "pykeen.representation",
    "load_dataset": "read.factories",
    "merged_factory": "pykeen.merging",
    "merged_labels": "pykeen.merging",
}


def __getattr__(name: str) -> object:
    """Import on first use: PyKEEN imports `importers` while it is itself half imported."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"kgalign_adapters.{_MODULES[name]}"), name)
