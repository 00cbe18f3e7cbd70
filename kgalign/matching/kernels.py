"""Compiled loops over sparse matrices. Products are taken a row at a time, so none is ever held whole."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgalign.graph import Floats, Ints

Indices = NDArray[np.int32]
Csr = tuple[Ints, Indices, Floats]


def sampled_product(
    left: csr_array, middle: csr_array, right: csr_array, at: csr_array, weights: Floats | None = None
) -> Floats:
    """`left @ middle @ right.T` at the entries of `at`, as (entries, channels).

    `weights` (middle's entries, channels) stands in for middle's values, to get several products for the price of one.
    """
    pointers, columns, values = _arrays(middle)
    channels = np.ascontiguousarray(values[:, None] if weights is None else weights, np.float32)
    return _sampled(_arrays(left), (pointers, columns, channels), _arrays(right), _arrays(at), middle.shape[1])


def top_of_product(left: csr_array, middle: csr_array, right: csr_array, k: int) -> Ints:
    """The (row, column) of each row's `k` largest entries in `left @ middle @ right.T`; values must be positive."""
    columns = _top(_arrays(left), _arrays(middle), _arrays(right.T.tocsr()), right.shape[0], k)
    rows, ranks = np.nonzero(columns >= 0)
    return np.stack([rows, columns[rows, ranks]], 1)


@njit(cache=True, nogil=True)
def margins(values: Floats, groups: Ints, count: int) -> Floats:
    """Each of (n, features) less the best other value in its group, which is taken as at least 0."""
    best = np.zeros((count, values.shape[1]), np.float32)
    second = np.zeros_like(best)
    for row, group in enumerate(groups):
        for feature in range(values.shape[1]):
            value = values[row, feature]
            second[group, feature] = max(second[group, feature], min(value, best[group, feature]))
            best[group, feature] = max(best[group, feature], value)
    result = np.empty_like(values)
    for row, group in enumerate(groups):
        for feature in range(values.shape[1]):
            value = values[row, feature]
            result[row, feature] = value - (second if value >= best[group, feature] else best)[group, feature]
    return result


def _arrays(matrix: csr_array) -> Csr:
    """One set of types, so that each loop is compiled once."""
    indptr, indices, data = matrix.indptr, matrix.indices, matrix.data
    return (
        indptr.astype(np.int64, copy=False),
        indices.astype(np.int32, copy=False),
        data.astype(np.float32, copy=False),
    )


@njit(cache=True, nogil=True)
def _sampled(left: Csr, middle: Csr, right: Csr, at: Csr, width: int) -> Floats:
    channels = middle[2].shape[1]
    result = np.zeros((len(at[1]), channels), np.float32)
    sums = np.zeros((width, channels), np.float32)
    owner = np.full(width, -1, np.int32)
    for row in range(len(at[0]) - 1):
        if at[0][row] == at[0][row + 1]:
            continue
        for a in range(left[0][row], left[0][row + 1]):
            for b in range(middle[0][left[1][a]], middle[0][left[1][a] + 1]):
                column = middle[1][b]
                kept = np.float32(owner[column] == row)
                owner[column] = row
                for channel in range(channels):
                    sums[column, channel] = kept * sums[column, channel] + left[2][a] * middle[2][b, channel]
        for entry in range(at[0][row], at[0][row + 1]):
            for c in range(right[0][at[1][entry]], right[0][at[1][entry] + 1]):
                if owner[right[1][c]] == row:
                    for channel in range(channels):
                        result[entry, channel] += sums[right[1][c], channel] * right[2][c]
    return result


@njit(cache=True, nogil=True)
def _top(left: Csr, middle: Csr, right: Csr, width: int, k: int) -> NDArray[Any]:
    result = np.full((len(left[0]) - 1, k), -1, np.int64)
    sums, touched, best = np.zeros(width, np.float32), np.empty(width + 1, np.int32), np.empty(k, np.float32)
    for row in range(len(result)):
        count = 0
        for a in range(left[0][row], left[0][row + 1]):
            for b in range(middle[0][left[1][a]], middle[0][left[1][a] + 1]):
                weight = left[2][a] * middle[2][b]
                for c in range(right[0][middle[1][b]], right[0][middle[1][b] + 1]):
                    column = right[1][c]
                    touched[count] = column
                    count += sums[column] == 0
                    sums[column] += max(weight * right[2][c], np.float32(1e-30))
        best[:] = 0
        for column in touched[:count]:
            rank = k
            while rank and sums[column] > best[rank - 1]:
                rank -= 1
                if rank + 1 < k:
                    best[rank + 1], result[row, rank + 1] = best[rank], result[row, rank]
            if rank < k:
                best[rank], result[row, rank] = sums[column], column
            sums[column] = 0
    return result
