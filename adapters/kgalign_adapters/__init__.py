"""The outside world: `load` a graph, `save` or `export` an alignment. See docs/python.md."""

from typing import TYPE_CHECKING

from kgalign.lazy import lazy_names

if TYPE_CHECKING:
    from kgalign_adapters.cluster import ray_cluster
    from kgalign_adapters.pages.api import decide, learn, report
    from kgalign_adapters.read.choices import Choices, Role
    from kgalign_adapters.read.graphs import load
    from kgalign_adapters.read.images.downloads import Downloads
    from kgalign_adapters.read.link_files import read_links, read_pairs
    from kgalign_adapters.runs import open_run, save_run
    from kgalign_adapters.runs.decisions import read_decisions
    from kgalign_adapters.runs.explaining import explain
    from kgalign_adapters.runs.merging import merge
    from kgalign_adapters.write.results import export, save, save_table, to_dataframe, to_rdflib, to_table

__all__ = [
    "Choices",
    "Downloads",
    "Role",
    "decide",
    "explain",
    "export",
    "learn",
    "load",
    "merge",
    "open_run",
    "ray_cluster",
    "read_decisions",
    "read_links",
    "read_pairs",
    "report",
    "save",
    "save_run",
    "save_table",
    "to_dataframe",
    "to_rdflib",
    "to_table",
]

_MODULES = {
    "Choices": ".read.choices",
    "Downloads": ".read.images.downloads",
    "Role": ".read.choices",
    "decide": ".pages.api",
    "explain": ".runs.explaining",
    "export": ".write.results",
    "learn": ".pages.api",
    "load": ".read.graphs",
    "merge": ".runs.merging",
    "open_run": ".runs",
    "ray_cluster": ".cluster",
    "read_decisions": ".runs.decisions",
    "read_links": ".read.link_files",
    "read_pairs": ".read.link_files",
    "report": ".pages.api",
    "save": ".write.results",
    "save_run": ".runs",
    "save_table": ".write.results",
    "to_table": ".write.results",
    "to_dataframe": ".write.results",
    "to_rdflib": ".write.results",
}

# The command line and PyKEEN import this package whenever they start.
__getattr__ = lazy_names(__name__, _MODULES)


def __dir__() -> list[str]:
    return __all__
