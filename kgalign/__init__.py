"""Entity alignment for knowledge graphs: `align` gives an `Alignment`; `dedupe` and `align_all` a `Clustering`."""

from typing import TYPE_CHECKING

from kgalign.errors import InputError
from kgalign.lazy import lazy_names
from kgalign.settings import Settings

if TYPE_CHECKING:
    from kgalign.alignment import Alignment, Link, Member
    from kgalign.clusters.pipeline import align_all, dedupe
    from kgalign.clusters.result import Clustering
    from kgalign.graph import Graph
    from kgalign.pipeline import align

__all__ = [
    "Alignment",
    "Clustering",
    "Graph",
    "InputError",
    "Link",
    "Member",
    "Settings",
    "align",
    "align_all",
    "dedupe",
]

_MODULES = {
    "Alignment": ".alignment",
    "Clustering": ".clusters.result",
    "Graph": ".graph",
    "Link": ".alignment",
    "Member": ".alignment",
    "align": ".pipeline",
    "align_all": ".clusters.pipeline",
    "dedupe": ".clusters.pipeline",
}
__getattr__ = lazy_names(__name__, _MODULES)
