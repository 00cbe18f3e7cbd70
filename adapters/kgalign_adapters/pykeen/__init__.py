"""kgalign with PyKEEN. See docs/pykeen.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kgalign_adapters.pykeen.factories import load_dataset
    from kgalign_adapters.pykeen.merging import merged_factory, merged_labels
    from kgalign_adapters.pykeen.representation import MEAformerRepresentation

__all__ = ["MEAformerRepresentation", "load_dataset", "merged_factory", "merged_labels"]

_MODULES = {
    "MEAformerRepresentation": "representation",
    "load_dataset": "factories",
    "merged_factory": "merging",
    "merged_labels": "merging",
}


def __getattr__(name: str) -> object:
    """Import on first use: PyKEEN imports `importers` while it is itself half imported."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
