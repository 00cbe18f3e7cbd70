"""The one check that no output takes the place of a run's inputs or of a run's own files."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign_adapters import run_layout
from kgalign_adapters.read.streams import digest

Inputs = Mapping[str, str]
"""The SHA-256 of each input file, by its path. It is empty for a file that is yet to be read."""


def inputs_of(graphs: Iterable[Graph]) -> dict[str, str]:
    return {path: content for graph in graphs for path, content in graph.files.items()}


def protect(target: Path, inputs: Inputs, *, new_run: Path | None = None) -> None:
    """Refuse a `target` that is one of `inputs`, or a file of any run folder. `new_run` is one that is to be made."""
    protect_inputs(target, inputs)
    for path in (target.absolute(), target.resolve()):
        folder = path.parent.resolve()
        is_run = (folder / run_layout.MANIFEST).exists() or (folder / run_layout.UNFINISHED).exists()
        is_new_run = new_run is not None and folder == new_run.resolve()
        if (is_run or is_new_run) and path.name.lower() in (*run_layout.RESULTS, run_layout.DECISIONS):
            raise InputError(f"{target} belongs to the run in {path.parent}. Write to another name.")


def protect_inputs(target: Path, inputs: Inputs) -> None:
    """An input is known by its place or, as its project may have moved, by its name and content."""
    if not target.is_file():
        return
    for name, content in inputs.items():
        path = Path(name)
        is_there = path.exists() and (path.samefile(target) or path.resolve() in target.resolve().parents)
        if is_there or (content and path.name == target.resolve().name and digest(target) == content):
            raise InputError(f"{target} is an input, and kgalign will not overwrite it. Write somewhere else.")
