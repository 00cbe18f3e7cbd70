"""Room for large matrices of vectors: in the cache folder, since that for temporary files is often held in memory."""

import shutil
import tempfile

import numpy as np
import torch

from kgalign.cache_folder import cache_folder
from kgalign.graph import Floats

MAPPED_BYTES = 2**28
"""A larger array is kept in a file, so that the system can page it out."""
_BLOCK = 2**12
"""Rows at a time, so that no temporary is as large as the array."""


def zeros(rows: int, width: int) -> Floats:
    """A large matrix is mapped from a nameless file, so the system can page it out when memory runs short."""
    if not _is_for_disk(4 * rows * width):
        return np.zeros((rows, width), np.float32)
    with tempfile.TemporaryFile(dir=cache_folder()) as file:
        return np.asarray(np.memmap(file, np.float32, "w+", shape=(rows, width)))


def paged_out(tensor: torch.Tensor) -> torch.Tensor:
    """The same values. A large tensor waits on disk, and takes no memory until it is next used."""
    if tensor.device.type != "cpu" or not _is_for_disk(tensor.nbytes):
        return tensor
    with tempfile.TemporaryFile(dir=cache_folder()) as file:
        (values := tensor.numpy()).tofile(file)
        return torch.from_numpy(np.memmap(file, values.dtype, shape=values.shape))


def zeros_on(device: torch.device, rows: int, width: int) -> torch.Tensor:
    """`zeros` as a tensor."""
    return torch.from_numpy(zeros(rows, width)) if device.type == "cpu" else torch.zeros(rows, width, device=device)


def blocks(rows: int) -> list[slice]:
    """Spans of rows that are small enough to copy."""
    return [slice(start, start + _BLOCK) for start in range(0, rows, _BLOCK)]


def _is_for_disk(size: int) -> bool:
    """A disk that fills up under a mapping kills the process, so it must have room to spare."""
    if size < MAPPED_BYTES:
        return False
    cache_folder().mkdir(parents=True, exist_ok=True)
    return shutil.disk_usage(cache_folder()).free > 2 * size
