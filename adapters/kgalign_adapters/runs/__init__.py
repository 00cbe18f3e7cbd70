"""The run folder: an `Alignment` in plain files, with the decisions of whoever reviewed it. See docs/run-folder.md."""

from kgalign_adapters.runs.opening import Run, open_run
from kgalign_adapters.runs.saving import save_run

__all__ = ["Run", "open_run", "save_run"]
