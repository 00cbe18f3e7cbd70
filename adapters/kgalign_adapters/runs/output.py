"""The file that `align -o` wrote, which a review keeps up to date for as long as nobody else has touched it."""

import os
from pathlib import Path

from kgalign_adapters import run_layout
from kgalign_adapters.runs.opening import AnyRun
from kgalign_adapters.runs.saving import crc32, write_manifest
from kgalign_adapters.write import STANDARD_OUTPUT
from kgalign_adapters.write.results import write_alignment


def remember_output(run: AnyRun, output: str | Path) -> None:
    """Note in the manifest that the run's links have just been written to `output`."""
    folder, path = run.folder.resolve(), Path(output).resolve()
    if str(output) != STANDARD_OUTPUT and path != folder / run_layout.LINKS:
        run.manifest["output"] = {"path": os.path.relpath(path, folder), "run": folder.name, "crc32": crc32(path)}
        write_manifest(run.folder, run.manifest)


def output_file(run: AnyRun) -> Path | None:
    """The file, if it is still there."""
    folder, noted = run.folder.resolve(), run.manifest.get("output")
    if noted and (path := Path(os.path.normpath(folder / noted["path"]))).is_file():
        return path
    return None


def refresh_output(run: AnyRun) -> None:
    if (path := output_file(run)) and _is_ours(run, path):
        write_alignment(run.reviewed(), path, accepted=run.accepted())
        remember_output(run, path)


def output_warnings(run: AnyRun) -> list[str]:
    if (path := output_file(run)) is None or _is_ours(run, path) or not (run.folder / run_layout.DECISIONS).exists():
        return []
    return [
        f"{path.name} does not follow this review, because it was changed or the run was renamed after `align -o` "
        "wrote it. `kgalign export` writes the reviewed links."
    ]


def _is_ours(run: AnyRun, path: Path) -> bool:
    noted = run.manifest["output"]
    return bool(noted["run"] == run.folder.resolve().name and noted["crc32"] == crc32(path))
