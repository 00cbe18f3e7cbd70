"""kgalign with PyKEEN. See docs/pykeen.md."""

from typing import TYPE_CHECKING

from kgalign.lazy import lazy_names

if TYPE_CHECKING:
    from kgalign_adapters.pykeen.merging import merged_factory, merged_labels
    from kgalign_adapters.pykeen.representation import MEAformerRepresentation
    from kgalign_adapters.read.factories import load_dataset

__all__ = ["MEAformerRepresentation", "load_dataset", "merged_factory", "merged_labels"]

_MODULES = {
    "MEAformerRepresentation": ".representation",
    "load_dataset": "..read.factories",
    "merged_factory": ".merging",
    "merged_labels": ".merging",
}

# PyKEEN imports `importers` while it is itself half imported.
__getattr__ = lazy_names(__name__, _MODULES)
