"""Compiled loops over sparse matrices. Products are taken a row at a time, so none is ever held whole."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgalign.graph import Floats, Ints
from kgalign.numerics.compiling import kernel

Indices = NDArray[np.int32]
Csr = tuple[Indices, Indices, Floats]

_THREADS = torch.get_num_threads()
_ENTRIES_PER_SPAN = 10_000
"""Less work than this is not worth a thread."""
_SEARCH_COST = 12
"""A binary search costs about as much as scanning this many entries."""


class Layers(NamedTuple):
    """Several matrices with the entries of `pattern`, for several products at the price of one.

    `values` is (entries, layers). A factor with fewer layers than the others repeats its last.
    """

    pattern: csr_array
    values: Floats


def sampled_product(
    left: csr_array | Layers, middle: csr_array | Layers, right: csr_array | Layers, at: csr_array
) -> Floats:
    """`left @ middle @ right.T` at the entries of `at`, as (layers, entries)."""
    x, y, z = map(_arrays, (left, middle, right))
    result = np.zeros((max(values.shape[1] for _, _, values in (x, y, z)), at.nnz), np.float32)
    keys = right.pattern if isinstance(right, Layers) else right
    arguments = x, y, z, _arrays(at), int(keys.shape[1]), bool(keys.has_sorted_indices), result
    _by_rows(lambda first, last: _sampled(first, last, *arguments), at)
    return result


def top_of_product(left: csr_array, middle: csr_array, right: csr_array, k: int) -> Indices:
    """(rows, k) the columns of each row's largest entries in `left @ middle @ right`, or -1. Values are positive."""
    result = np.full((left.shape[0], k), -1, np.int32)
    arguments = _arrays(left), _arrays(middle), _arrays(right), right.shape[1], result
    _by_rows(lambda first, last: _top(first, last, *arguments), left)
    return result


def positions(matrix: csr_array, rows: Ints | Indices, columns: Ints | Indices) -> Indices:
    """The place of each (row, column) among the sorted entries of `matrix`, or -1."""
    return _positions(_arrays(matrix), _indices(rows), _indices(columns))


@kernel()
def sums(values: Floats, groups: Indices, count: int) -> Floats:
    """Each group's sum. `np.bincount` would first copy both arrays at twice their size."""
    totals = np.zeros(count)
    for index in range(len(values)):
        totals[groups[index]] += values[index]
    return totals.astype(np.float32)


@kernel()
def two_best(values: Floats, groups: Ints, count: int) -> Floats:
    """(count, 2) each group's largest value and its second largest, neither below 0."""
    best = np.zeros((count, 2), np.float32)
    for index in range(len(values)):
        value, group = values[index], groups[index]
        best[group, 1] = max(best[group, 1], min(value, best[group, 0]))
        best[group, 0] = max(best[group, 0], value)
    return best


@kernel()
def leads(values: Floats, ends: tuple[Ints, Ints], best: tuple[Floats, Floats], least: Floats, most: Floats) -> None:
    """Each pair's value less the best other one of its left end, and of its right end, given each side's `two_best`.

    The smaller of the two goes into `least`, and the larger into `most`.
    """
    (lefts, rights), (of_left, of_right) = ends, best
    for index in range(len(values)):
        value, left, right = values[index], np.uint64(lefts[index]), np.uint64(rights[index])
        left_rival = of_left[left, np.uint8(value >= of_left[left, 0])]
        right_rival = of_right[right, np.uint8(value >= of_right[right, 0])]
        least[index], most[index] = value - max(left_rival, right_rival), value - min(left_rival, right_rival)


@kernel()
def best_places(values: NDArray[np.float64], groups: Ints, count: int, limit: int) -> Ints:
    """(count, limit) the positions of each group's largest values, largest and earliest first; then -1."""
    places = np.full((count, limit), -1)
    for index, group in enumerate(groups):
        rank = limit
        while rank and (places[group, rank - 1] < 0 or values[index] > values[places[group, rank - 1]]):
            rank -= 1
            if rank + 1 < limit:
                places[group, rank + 1] = places[group, rank]
        if rank < limit:
            places[group, rank] = index
    return places


def _by_rows(work: Callable[[int, int], None], matrix: csr_array) -> None:
    """Call `work` on spans of rows with equally many entries. They write apart, so threads change no result."""
    spans = min(matrix.nnz // _ENTRIES_PER_SPAN, 3 * _THREADS)
    if spans < 2:
        return work(0, matrix.shape[0])
    bounds = np.searchsorted(matrix.indptr, np.linspace(0, matrix.nnz, spans + 1)).tolist()
    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(work, bounds[:-1], bounds[1:]))
    return None


def _arrays(matrix: csr_array | Layers) -> Csr:
    """One set of types, so that each loop is compiled once."""
    pattern, values = matrix if isinstance(matrix, Layers) else (matrix, matrix.data[:, None])
    return _indices(pattern.indptr), _indices(pattern.indices), np.ascontiguousarray(values, np.float32)


def _indices(numbers: Ints | Indices) -> Indices:
    return np.ascontiguousarray(numbers, np.int32)


@kernel(inline="always")
def _search(columns: Indices, low: int, end: int, wanted: int) -> int:
    high = end
    while low < high:
        middle = (low + high) // 2
        if columns[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low if low < end and columns[low] == wanted else -1


@kernel()
def _positions(matrix: Csr, rows: Indices, columns: Indices) -> Indices:
    result = np.empty_like(rows)
    for index, row in enumerate(rows):
        result[index] = _search(matrix[1], matrix[0][row], matrix[0][row + 1], columns[index])
    return result


@kernel(inline="always")
def _add(result: Floats, entry: int, x: Floats, a: int, y: Floats, b: int, z: Floats, c: int) -> None:
    for layer in range(len(result)):
        product = x[a, min(layer, x.shape[1] - 1)] * y[b, min(layer, y.shape[1] - 1)]
        result[layer, entry] += product * z[c, min(layer, z.shape[1] - 1)]


@kernel()
def _sampled(
    first: int, last: int, left: Csr, middle: Csr, right: Csr, at: Csr, width: int, is_sorted: bool, result: Floats
) -> None:
    """A row of `left @ middle` is held as its terms, chained by column. Few of them are ever multiplied out."""
    (left_rows, left_columns, x), (middle_rows, middle_columns, y), (right_rows, right_columns, z) = left, middle, right
    most = 0
    for row in range(first, last):
        count = 0
        for a in range(left_rows[row], left_rows[row + 1]):
            count += middle_rows[left_columns[a] + 1] - middle_rows[left_columns[a]]
        most = max(most, count)
    newest = np.zeros(width, np.int32)
    terms = np.empty((most + 1, 3), np.int32)  # an entry of left, one of middle, and the column's previous term

    for row in range(first, last):
        if at[0][row] == at[0][row + 1]:
            continue
        count = 0
        for a in range(left_rows[row], left_rows[row + 1]):
            for b in range(middle_rows[left_columns[a]], middle_rows[left_columns[a] + 1]):
                count += 1
                terms[count, 0], terms[count, 1], terms[count, 2] = a, b, newest[np.uint32(middle_columns[b])]
                newest[np.uint32(middle_columns[b])] = count
        for entry in range(at[0][row], at[0][row + 1] if count else 0):
            start, end = right_rows[at[1][entry]], right_rows[at[1][entry] + 1]
            if is_sorted and count * _SEARCH_COST < end - start:  # a hub is searched, not scanned
                for term in range(1, count + 1):
                    c = _search(right_columns, start, end, middle_columns[terms[term, 1]])
                    if c >= 0:
                        _add(result, entry, x, terms[term, 0], y, terms[term, 1], z, c)
                continue
            for c in range(start, end):
                term = newest[np.uint32(right_columns[np.uint32(c)])]
                while term:
                    _add(result, entry, x, terms[term, 0], y, terms[term, 1], z, c)
                    term = terms[term, 2]
        for term in range(1, count + 1):
            newest[np.uint32(middle_columns[terms[term, 1]])] = 0


@kernel()
def _top(first: int, last: int, left: Csr, middle: Csr, right: Csr, width: int, result: Indices) -> None:
    k = result.shape[1]
    sums, touched, best = np.zeros(width, np.float32), np.empty(width + 1, np.uint32), np.empty(k, np.float32)
    for row in range(first, last):
        count = 0
        for a in range(left[0][row], left[0][row + 1]):
            for b in range(middle[0][left[1][a]], middle[0][left[1][a] + 1]):
                weight = left[2][a, 0] * middle[2][b, 0]
                for c in range(right[0][middle[1][b]], right[0][middle[1][b] + 1]):
                    column = np.uint32(right[1][c])
                    touched[count] = column
                    count += sums[column] == 0
                    sums[column] += max(weight * right[2][c, 0], np.float32(1e-30))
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
