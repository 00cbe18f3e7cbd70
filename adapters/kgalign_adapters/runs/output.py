"""The file that `align -o` wrote, which a review keeps up to date."""

import os
from pathlib import Path

from kgalign_adapters.runs.opening import Run
from kgalign_adapters.runs.saving import crc32, write_manifest
from kgalign_adapters.write import STANDARD_OUTPUT


def remember_output(run: Run, output: str | Path) -> None:
    """Note in the manifest that the run's links have just been written to `output`."""
    if str(output) != STANDARD_OUTPUT:
        path = os.path.relpath(Path(output).resolve(), run.folder.resolve())
        run.manifest["output"] = {"path": path, "crc32": crc32(Path(output))}
        write_manifest(run.folder, run.manifest)
