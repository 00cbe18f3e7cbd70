"""Writing a run folder."""

import json
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from kgalign.alignment import Alignment
from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign_adapters.atomic import replacing
from kgalign_adapters.runs import layout, tables
from kgalign_adapters.runs.arrays import Arrays, graph_arrays
from kgalign_adapters.runs.decisions import Decision, decided, read_decisions
from kgalign_adapters.runs.protection import inputs_of, protect_inputs
from kgalign_adapters.write import write_links


def save_run(alignment: Alignment, folder: str | Path, *, overwrite: bool = False) -> None:
    """Write everything that `open_run`, `explain`, `review` and `export` need.

    Args:
        overwrite: Replace the run that is in `folder`. Its decisions stay, and apply to the new one.
    """
    folder = Path(folder)
    if not overwrite:
        refuse_to_overwrite(folder, "pass overwrite=True")
    for name in layout.RESULTS:
        protect_inputs(folder / name, inputs_of(alignment.graphs))
    try:
        with staged(folder) as draft:
            write_run(alignment, draft, read_decisions(folder), {})
    except OSError as error:
        raise InputError(f"Cannot write the run to {folder}: {error.strerror or error}.") from error


def refuse_to_overwrite(folder: Path, remedy: str) -> None:
    if taken := [name for name in layout.RESULTS if (folder / name).exists()]:
        what = "a run" if layout.MANIFEST in taken else taken[0]
        raise InputError(f"{folder} already holds {what}. Choose another folder, or {remedy} to replace it.")


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A folder for a new run's files. They replace the old run only once all are written, the manifest last."""
    draft = folder / ".saving"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        for name in reversed(layout.RESULTS):
            (folder / name).unlink(missing_ok=True)
        for name in layout.RESULTS:
            if (draft / name).exists():
                (draft / name).replace(folder / name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_run(alignment: Alignment, folder: Path, decisions: list[Decision], facts: Mapping[str, Any]) -> None:
    """Fill a new folder. `facts` are further entries for the manifest."""
    reviewed = decided(alignment, decisions)
    write_links(reviewed.links(), folder / layout.LINKS)
    tables.write_table(folder / layout.CANDIDATES, tables.candidate_rows(alignment))
    if len(reviewed.doubted):
        tables.write_table(folder / layout.DOUBTED, tables.doubted_rows(reviewed))
    if any(map(len, alignment.duplicates)):
        tables.write_table(folder / layout.DUPLICATES, tables.duplicate_rows(alignment))

    for name, graph in zip(layout.GRAPHS, alignment.graphs, strict=True):
        (folder / name).write_bytes(_serialised(graph_arrays(graph)))
    (folder / layout.ARRAYS).write_bytes(_serialised(_arrays(alignment)))
    (folder / layout.WEIGHTS).write_bytes(_serialised(alignment.weights))
    np.save(folder / layout.EMBEDDINGS, alignment.embeddings.astype(np.float16), allow_pickle=False)

    checked = (*layout.GRAPHS, layout.ARRAYS, layout.WEIGHTS, layout.EMBEDDINGS)
    write_manifest(folder, {**_manifest(alignment), **facts, "crc32": {name: crc32(folder / name) for name in checked}})


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    with replacing(folder / layout.MANIFEST) as draft:
        draft.write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")


def _serialised(arrays: Arrays) -> bytes:
    return save({name: np.asarray(array, order="C") for name, array in arrays.items()})


def crc32(path: Path) -> int:
    check = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            check = zlib.crc32(block, check)
    return check


def _arrays(alignment: Alignment) -> Arrays:
    return {
        "pairs": alignment.candidates.pairs,
        "confidence": alignment.candidates.confidence,
        **{f"feature/{name}": values for name, values in alignment.candidates.features.items()},
        **{f"fitted/{name}": values for name, values in alignment.fitted.items()},
        "seeds": alignment.seeds,
        "anchors": alignment.anchors,
        "forbidden": alignment.forbidden,
        "doubted": alignment.doubted,
        "duplicates/left": alignment.duplicates[0],
        "duplicates/right": alignment.duplicates[1],
        "modality_weights": alignment.modality_weights,
    }


def _manifest(alignment: Alignment) -> dict[str, Any]:
    settings = alignment.settings
    models = {"name": settings.name_model, "image": settings.image_model}
    return {
        "format": layout.FORMAT,
        "kgalign": version("kgalign"),
        "inputs": [_input(alignment.left), _input(alignment.right)],
        "settings": asdict(settings),
        "models": {modality: model for modality, model in models.items() if modality in alignment.modalities},
        "modalities": list(alignment.modalities),
        "counts": {
            "links": len(alignment),
            "found": len(alignment.chosen()),
            "candidates": len(alignment.candidates.pairs),
            **{name: len(getattr(alignment, name)) for name in ("seeds", "anchors", "forbidden", "doubted")},
            "duplicate_groups": sum(map(len, alignment.duplicate_groups())),
        },
        "expected_precision": alignment.expected_precision(),
        "basis": alignment.basis,
        "notes": list(alignment.notes),
        "seconds": dict(alignment.seconds),
        "features": list(alignment.candidates.features),
        "correspondences": [each._asdict() for each in alignment.correspondences],
    }


def _input(graph: Graph) -> dict[str, Any]:
    return {
        "source": graph.source,
        "checksum": graph.checksum,
        "counts": graph_counts(graph),
        "notes": list(graph.notes),
        "files": dict(graph.files),
        "prefixes": dict(graph.prefixes),
        "row_base": graph.row_base,
        "read_with": dict(graph.read_with),
    }


def graph_counts(graph: Graph) -> dict[str, int]:
    return {
        "entities": int(graph.linkable.sum()),
        "edges": len(graph.edges),
        "values": len(graph.attributes),
        "names": len(graph.names),
        "images": len(graph.images),
    }
