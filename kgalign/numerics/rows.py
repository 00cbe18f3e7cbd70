"""Tables of integers as sets of rows."""

import math

import numpy as np
from numpy.typing import NDArray

from kgalign.graph import Ints, Mask


def distinct_rows(rows: Ints) -> Ints:
    """The sorted, distinct rows of a table without negative numbers."""
    if not len(rows):
        return rows
    sizes = tuple(int(column.max()) + 1 for column in rows.T)
    if math.prod(sizes) < 2**63:  # a row fits one integer, and those sort many times faster
        keys = np.sort(np.ravel_multi_index(tuple(rows.T), sizes))
        return np.column_stack(np.unravel_index(keys[np.diff(keys, prepend=-1) > 0], sizes))
    rows = rows[np.lexsort(rows.T[::-1])]
    return rows[np.diff(rows, axis=0, prepend=-1).any(axis=1)]


def among(pairs: Ints, others: Ints) -> Mask:
    """Which of the (n, 2) `pairs` are rows of `others`."""
    return np.isin(pair_codes(pairs), pair_codes(others))


def pair_codes(pairs: Ints) -> Ints:
    """One number for each (n, 2) pair of nodes, which sorts as the pair does."""
    codes: Ints = pairs[:, 0] << 32 | pairs[:, 1]
    return codes


def largest(values: NDArray[np.float64], count: int) -> Ints:
    """The positions of the `count` largest values, largest first, without sorting the rest."""
    least = np.partition(values, -count - 1)[-count - 1] if count < len(values) else -np.inf
    rows = np.flatnonzero(values >= least)
    return rows[np.argsort(-values[rows], kind="stable")[:count]]


def first_rows(keys: Ints) -> Ints:
    """The ascending positions at which each distinct key first occurs."""
    return np.sort(np.unique(keys, return_index=True)[1])


def join(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Every pair of positions at which `left` and `right` hold the same key."""
    order = np.argsort(right, kind="stable")
    start, stop = np.searchsorted(right[order], left), np.searchsorted(right[order], left, side="right")
    in_left = np.repeat(np.arange(len(left)), stop - start)
    return in_left, order[start[in_left] + places_in_runs(in_left)]


def first_per_node(table: Ints, limit: int) -> Ints:
    """Each node's first `limit` rows of a table that is sorted by the node in its first column."""
    rows: Ints = table[places_in_runs(table[:, 0]) < limit]
    return rows


def places_in_runs(keys: Ints) -> Ints:
    """For sorted `keys`, how many equal keys come before each."""
    return np.arange(len(keys)) - np.searchsorted(keys, keys)
