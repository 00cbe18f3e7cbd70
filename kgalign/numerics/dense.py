"""Products of sparse patterns with dense vectors, on the vectors' device."""

import warnings

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

from kgalign.graph import Floats
from kgalign.numerics.pairs import Pairs

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta", UserWarning)


def dot_products(left: Tensor, right: Tensor, pairs: Pairs) -> Floats:
    """`left @ right.T` at `pairs` only."""
    if not len(pairs):  # cuSPARSE takes no empty pattern
        return np.zeros(0, np.float32)
    pointers, columns, _ = _tensors(pairs.pattern, left.device)
    at = torch.sparse_csr_tensor(pointers, columns, left.new_zeros(len(pairs)), pairs.shape, check_invariants=False)
    products: Floats = torch.sparse.sampled_addmm(at, left, right.T, out=at).values().cpu().numpy()
    return products


def times(matrix: csr_array, vectors: Tensor) -> Tensor:
    """`matrix @ vectors`"""
    pointers, columns, values = _tensors(matrix, vectors.device)
    return functional.embedding_bag(columns, vectors, pointers[:-1], mode="sum", per_sample_weights=values)


def _tensors(matrix: csr_array, device: torch.device) -> list[Tensor]:
    arrays = np.asarray(matrix.indptr, np.int32), np.asarray(matrix.indices, np.int32), matrix.data
    return [torch.from_numpy(array).to(device) for array in arrays]
