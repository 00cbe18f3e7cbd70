"""Writing a run folder."""

import json
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from kgalign.alignment import Alignment
from kgalign.clusters.result import Clustering, Result
from kgalign.errors import InputError
from kgalign_adapters import run_layout
from kgalign_adapters.atomic import replacing
from kgalign_adapters.runs import tables
from kgalign_adapters.runs.arrays import Arrays, graph_arrays
from kgalign_adapters.runs.decisions import Decision, decided, read_decisions
from kgalign_adapters.runs.manifest import manifest_of
from kgalign_adapters.runs.result_arrays import alignment_arrays, clustering_arrays, stacked
from kgalign_adapters.write import write_links
from kgalign_adapters.write.protection import inputs_of, protect_inputs


def save_run(alignment: Result, folder: str | Path, *, overwrite: bool = False) -> None:
    """Write everything that `open_run`, `explain`, `review` and `export` need.

    >>> save_run(open_run("countries"), "copy")

    Args:
        overwrite: Replace the run that is in `folder`. Its decisions stay, and apply to the new one.
    """
    folder = Path(folder)
    if not overwrite:
        refuse_to_overwrite(folder, "pass overwrite=True")
    for name in run_layout.RESULTS:
        protect_inputs(folder / name, inputs_of(alignment.graphs))
    try:
        with staged(folder) as draft:
            write_run(alignment, draft, read_decisions(folder), {})
    except OSError as error:
        raise InputError(f"Cannot write the run to {folder}: {error.strerror or error}.") from error


def refuse_to_overwrite(folder: Path, remedy: str) -> None:
    if taken := [name for name in run_layout.RESULTS if (folder / name).exists()]:
        what = "a run" if run_layout.MANIFEST in taken else taken[0]
        raise InputError(f"{folder} already holds {what}. Choose another folder, or {remedy} to replace it.")


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A folder for a new run's files. They replace the old run only once all are written, the manifest last."""
    draft = folder / ".saving"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        for name in reversed(run_layout.RESULTS):
            (folder / name).unlink(missing_ok=True)
        for name in run_layout.RESULTS:
            if (draft / name).exists():
                (draft / name).replace(folder / name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_run(result: Result, folder: Path, decisions: list[Decision], facts: Mapping[str, Any]) -> None:
    """Fill a new folder. `facts` are further entries for the manifest."""
    reviewed = decided(result, decisions)
    write_link_files(reviewed, folder)
    tables.write_table(folder / run_layout.CANDIDATES, tables.candidate_rows(result))
    if len(reviewed.doubted):
        tables.write_table(folder / run_layout.DOUBTED, tables.doubted_rows(reviewed))
    if isinstance(result, Alignment) and any(map(len, result.duplicates)):
        tables.write_table(folder / run_layout.DUPLICATES, tables.duplicate_rows(result))

    checked = [run_layout.EMBEDDINGS]
    np.save(folder / run_layout.EMBEDDINGS, _embeddings(result), allow_pickle=False)
    for name, arrays in _array_files(result):
        (folder / name).write_bytes(_serialised(arrays))
        checked.append(name)
    write_manifest(folder, {**manifest_of(result), **facts, "crc32": {name: crc32(folder / name) for name in checked}})


def write_link_files(reviewed: Result, folder: Path) -> list[str]:
    """Write the files that follow the decisions. Returns what the user should be told."""
    if isinstance(reviewed, Clustering):
        tables.write_table(folder / run_layout.CLUSTERS, tables.cluster_rows(reviewed))
    return write_links(reviewed.links(), folder / run_layout.LINKS)


def _array_files(result: Result) -> Iterator[tuple[str, Arrays]]:
    if isinstance(result, Clustering):
        yield run_layout.ALL_GRAPHS, stacked(map(graph_arrays, result.graphs))
        yield run_layout.ARRAYS, clustering_arrays(result)
        yield run_layout.WEIGHTS, stacked(each.weights for each in result.alignments.values())
    else:
        yield from zip(run_layout.GRAPHS, map(graph_arrays, result.graphs), strict=True)
        yield run_layout.ARRAYS, alignment_arrays(result)
        yield run_layout.WEIGHTS, result.weights


def _embeddings(result: Result) -> NDArray[np.float16]:
    if isinstance(result, Clustering):
        return np.concatenate([each.embeddings.ravel() for each in result.alignments.values()], dtype=np.float16)
    return result.embeddings.astype(np.float16)


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    with replacing(folder / run_layout.MANIFEST) as draft:
        draft.write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")


def _serialised(arrays: Arrays) -> bytes:
    return save({name: np.asarray(array, order="C") for name, array in arrays.items()})


def crc32(path: Path) -> int:
    check = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            check = zlib.crc32(block, check)
    return check
