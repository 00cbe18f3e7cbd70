"""Estimates a job's peak memory, so that one that cannot fit is refused before it starts.

See docs/speed.md.
"""

from contextlib import suppress
from pathlib import Path

import psutil
import torch

from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign.numerics.devices import free_memory
from kgalign.settings import Settings

_GIGABYTE = 2**30
_LIBRARIES = 0.8 * _GIGABYTE
"""What a run takes before it has read anything."""
_PER_NODE, _PER_EDGE, _PER_VALUE, _PER_CHARACTER = 2500, 450, 300, 20
"""Bytes at a run's peak, fitted to the runs of benchmarks/scale.py."""
_LONGEST_TEXT = 500
"""Only the first words of a text are evidence."""
_ENCODER_WIDTHS = {"name": 768, "image": 576}
_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def check_room(graphs: tuple[Graph, Graph], settings: Settings, device: torch.device) -> None:
    """Raise an InputError if the job needs more memory than the machine has, or than is free on its card."""
    size = " and ".join(f"{len(graph):,}" for graph in graphs)
    needed, room = memory(graphs, settings), settings.memory_limit * _GIGABYTE or _machine_memory()
    if needed > room:
        raise InputError(
            f"Aligning {size} nodes takes about {needed / _GIGABYTE:.1f} GB of memory, and there are "
            f"{room / _GIGABYTE:.1f} GB. Use a larger machine, leave something out with --without, or align the graphs "
            "in parts. To try anyway, raise the setting memory_limit."
        )
    if device.type != "cpu":
        needed, room = _vectors(graphs, settings, copies=3), free_memory(device)
        if needed > room:
            raise InputError(
                f"Aligning {size} nodes takes about {needed / _GIGABYTE:.1f} GB on the GPU, and it has "
                f"{room / _GIGABYTE:.1f} GB free. Pass --device cpu."
            )


def memory(graphs: tuple[Graph, Graph], settings: Settings) -> float:
    """Bytes, for the whole process. Of each mapped matrix, one copy must stay in memory for the run to be quick."""
    total = _LIBRARIES + _vectors(graphs, settings, copies=1)
    for graph in graphs:
        tables = {"value": graph.attributes, "name": graph.names}
        total += _PER_NODE * len(graph) + _PER_EDGE * len(graph.edges)
        for literals in (table[:, 2] for kind, table in tables.items() if kind not in settings.without):
            sample = literals[:: len(literals) // 1000 + 1].tolist()
            characters = sum(min(len(graph.literals[literal].text), _LONGEST_TEXT) for literal in sample)
            total += len(literals) * (_PER_VALUE + _PER_CHARACTER * characters / max(len(sample), 1))
    return total


def _vectors(graphs: tuple[Graph, Graph], settings: Settings, *, copies: int) -> float:
    """Bytes of MEAformer's embedding and free vectors, and of `copies` of the encoders' vectors."""
    left, right = graphs
    sizes = {"graph": "edges", "relation": "edges", "attribute": "attributes", "name": "names", "image": "images"}
    widths = {
        modality: _ENCODER_WIDTHS.get(modality, 0)
        for modality, table in sizes.items()
        if len(getattr(left, table)) and len(getattr(right, table))
    } | {modality: vectors.values.shape[1] for modality, vectors in left.vectors.items()}
    used = [width for modality, width in widths.items() if modality not in settings.without]
    learned = settings.width * (len(used) + 1) * (settings.epochs > 0)
    return 4.0 * (len(left) + len(right)) * (learned + sum(copies * width + 128 for width in used if width))


def _machine_memory() -> int:
    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(path.read_text()))
    return int(min(limits))
