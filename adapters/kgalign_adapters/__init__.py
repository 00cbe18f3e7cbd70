"""The outside world: `load` a graph, `save` or `export` an alignment. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kgalign_adapters.cluster import ray_cluster
    from kgalign_adapters.images.downloads import Downloads
    from kgalign_adapters.meaning.choices import Choices, Role
    from kgalign_adapters.pages.upkeep import decide, learn, report
    from kgalign_adapters.read.link_files import read_links, read_pairs
    from kgalign_adapters.read.ways_in import load
    from kgalign_adapters.runs import open_run, save_run
    from kgalign_adapters.runs.decisions import read_decisions
    from kgalign_adapters.runs.explaining import explain
    from kgalign_adapters.write.merged import merge
    from kgalign_adapters.write.ways_out import export, save, save_table, to_dataframe, to_rdflib, to_table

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
    "Choices": "meaning.choices",
    "Downloads": "images.downloads",
    "Role": "meaning.choices",
    "decide": "pages.upkeep",
    "explain": "runs.explaining",
    "export": "write.ways_out",
    "learn": "pages.upkeep",
    "load": "read.ways_in",
    "merge": "write.merged",
    "open_run": "runs",
    "ray_cluster": "cluster",
    "read_decisions": "runs.decisions",
    "read_links": "read.link_files",
    "read_pairs": "read.link_files",
    "report": "pages.upkeep",
    "save": "write.ways_out",
    "save_run": "runs",
    "save_table": "write.ways_out",
    "to_table": "write.ways_out",
    "to_dataframe": "write.ways_out",
    "to_rdflib": "write.ways_out",
}


def __getattr__(name: str) -> object:
    """Import on first use: the command line and PyKEEN import this package whenever they start."""
    if name not in _MODULES:
        raise AttributeError(f"module 'kgalign_adapters' has no attribute {name!r}")
    return getattr(import_module(f"kgalign_adapters.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
