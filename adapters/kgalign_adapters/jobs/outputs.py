"""Checks, before any work, that a run can write where it is told to and harms no input."""

from collections.abc import Sequence
from pathlib import Path

from kgalign.errors import InputError
from kgalign_adapters import run_layout
from kgalign_adapters.read.folders import is_read_from_folders, side_files
from kgalign_adapters.read.streams import on_disk
from kgalign_adapters.write import STANDARD_OUTPUT, check_target
from kgalign_adapters.write.protection import Inputs, protect, protect_inputs


def check_outputs(output: str | None, folder: Path | None, *, graphs: Sequence[Path], others: Inputs) -> None:
    """`graphs` are the files and folders of both sides, and `others` the remaining input files."""
    inputs = {str(on_disk(path)): "" for path in side_files(graphs).folders} | dict(others)
    written = (
        [folder / name for name in run_layout.RESULTS] if folder else [run_layout.DEFAULT_PARENT / run_layout.LINKS]
    )
    for path in written:
        protect_inputs(path, inputs)
    if output is not None and not is_own_links(output, folder) and output != STANDARD_OUTPUT:
        _check_place(Path(output), folder)
        protect(Path(output), inputs, new_run=folder)
        written.append(Path(output))
    for graph in filter(Path.is_dir, graphs):
        if any(is_read_from_folders(path) and path.resolve().is_relative_to(graph.resolve()) for path in written):
            raise InputError(
                f"The links would be written inside {graph}, and the next run would read them as part of that "
                "graph. Keep --run and -o outside it."
            )


def is_own_links(output: str, folder: Path | None) -> bool:
    """Whether `output` names the file that the run writes anyway."""
    return folder is not None and Path(output).resolve() == folder.resolve() / run_layout.LINKS


def _check_place(output: Path, folder: Path | None) -> None:
    if folder and folder.resolve().is_relative_to(output.resolve().parent):
        # Its folder may be yet to be made, along with the run's.
        check_target(next(parent for parent in output.resolve().parents if parent.exists()) / output.name)
    else:
        check_target(output)
