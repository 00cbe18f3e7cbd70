"""Room for large matrices of vectors."""

import shutil
import tempfile

import numpy as np
import torch

from kgalign.features.cache import cache_folder
from kgalign.graph import Floats

MAPPED_BYTES = 2**28
_BLOCK = 2**12


def zeros(rows: int, width: int) -> Floats:
    """A large matrix is mapped from a nameless file, so the system can page it out when memory runs short.

    The file lies in the cache folder, because the folder for temporary files is often held in memory.
    """
    size, folder = 4 * rows * width, cache_folder()
    if size >= MAPPED_BYTES:
        folder.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(folder).free > 2 * size:  # a disk that fills up under a mapping kills the process
            with tempfile.TemporaryFile(dir=folder) as file:
                return np.asarray(np.memmap(file, np.float32, "w+", shape=(rows, width)))
    return np.zeros((rows, width), np.float32)


def zeros_on(device: torch.device, rows: int, width: int) -> torch.Tensor:
    """`zeros` as a tensor."""
    return torch.from_numpy(zeros(rows, width)) if device.type == "cpu" else torch.zeros(rows, width, device=device)


def blocks(rows: int) -> list[slice]:
    """Spans of rows that are small enough to copy."""
    return [slice(start, start + _BLOCK) for start in range(0, rows, _BLOCK)]
