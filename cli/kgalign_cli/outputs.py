"""Checks, before any work, that a run can write where it is told to and harms no input."""

from collections.abc import Sequence
from pathlib import Path

from kgalign.errors import InputError
from kgalign_adapters.read.rdf.files import SYNTAXES, extension, graph_files
from kgalign_adapters.runs import layout
from kgalign_adapters.write import STANDARD_OUTPUT, check_target


def check_outputs(
    output: str | None, folder: Path | None, *, graphs: Sequence[Path], others: Sequence[Path], previous: Path | None
) -> None:
    """`graphs` are the files and folders of both sides, and `others` the remaining input files."""
    written = [folder / name for name in layout.RESULTS] if folder else [layout.DEFAULT_PARENT / layout.LINKS]
    if output is not None and output != STANDARD_OUTPUT:
        _check_output(Path(output), folder, previous)
        written.append(Path(output))
    inputs = [path for path in (*graph_files(graphs), *others) if path.exists()]
    for path in written:
        if path.exists() and any(map(path.samefile, inputs)):
            raise InputError(f"{path} is an input, and kgalign will not overwrite it. Write somewhere else.")
        for graph in filter(Path.is_dir, graphs):
            if extension(path) in SYNTAXES and path.resolve().is_relative_to(graph.resolve()):
                raise InputError(
                    f"The links would be written inside {graph}, and the next run would read them as part of that "
                    "graph. Keep --run and -o outside it."
                )


def _check_output(output: Path, folder: Path | None, previous: Path | None) -> None:
    if folder and folder.resolve().is_relative_to(output.resolve().parent):
        # Its folder may be yet to be made, along with the run's.
        check_target(next(parent for parent in output.resolve().parents if parent.exists()) / output.name)
    else:
        check_target(output)
    own = {*layout.RESULTS, layout.DECISIONS}
    for run, names in ((folder, own - {layout.LINKS}), (previous, own)):
        if run and output.resolve().parent == run.resolve() and output.name in names:
            raise InputError(f"{output} belongs to the run in {run}. Give -o another name.")
