"""The run folder: a result in plain files, with the decisions of whoever reviewed it. See docs/run-folder.md."""

from kgalign_adapters.runs.opening import AnyRun, ClusterRun, Run, open_run, read_run
from kgalign_adapters.runs.saving import save_run

__all__ = ["AnyRun", "ClusterRun", "Run", "open_run", "read_run", "save_run"]
