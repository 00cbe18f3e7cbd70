"""Sparse matrices whose rows are multiplied without ever being made dense."""

from typing import NamedTuple

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional


class Rows(NamedTuple):
    """Some rows of a sparse matrix. `starts` is (rows,); the others are (entries,), `owners` counting from 0."""

    starts: Tensor
    owners: Tensor
    columns: Tensor
    values: Tensor

    def times(self, dense: Tensor) -> Tensor:
        """The product with a (columns, width) matrix. Its gradient for `values` is taken at the entries only."""
        return functional.embedding_bag(self.columns, dense, self.starts, mode="sum", per_sample_weights=self.values)


class SparseMatrix(nn.Module):
    """A constant matrix that follows its model to a device, and stays out of the model's weights."""

    pointers: Tensor
    columns: Tensor
    values: Tensor

    def __init__(self, matrix: csr_array) -> None:
        super().__init__()
        self.register_buffer("pointers", torch.tensor(matrix.indptr, dtype=torch.int64), persistent=False)
        self.register_buffer("columns", torch.from_numpy(matrix.indices), persistent=False)
        self.register_buffer("values", torch.from_numpy(matrix.data).float(), persistent=False)

    def take(self, rows: Tensor, limit: int = 0) -> Rows:
        """The given rows, in their order. With a `limit`, a longer row gives that many entries, evenly spread."""
        firsts = self.pointers[rows]
        lengths = self.pointers[rows + 1] - firsts
        counts = lengths.clamp(max=limit) if limit else lengths
        starts = counts.cumsum(0) - counts
        owners = torch.repeat_interleave(counts)
        places = torch.arange(len(owners), device=rows.device) - starts[owners]
        if limit:
            shifts = torch.randint_like(lengths, 2**31) % lengths.clamp(min=1)
            places = (places * lengths[owners] + shifts[owners]) // counts[owners]
        entries = firsts[owners] + places
        return Rows(starts, owners, self.columns[entries].long(), self.values[entries])
