"""Sparse matrices of counts, and their weighting."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse import csr_array

from kgalign.graph import Floats, Mask

_UNSEEN_ROWS = 50
"""Imagined rows without any key, so that in a tiny graph a key that two nodes share is still rare."""


def counts(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int], weights: ArrayLike = 1) -> csr_array:
    """The matrix that sums `weights` at each (row, column)."""
    data = np.broadcast_to(np.asarray(weights, np.float32), np.shape(rows)).copy()
    return csr_array((data, (np.asarray(rows, np.int32), np.asarray(columns, np.int32))), shape=shape)


def identity(size: int) -> csr_array:
    """The unit matrix."""
    return sparse.eye_array(size, dtype=np.float32, format="csr")


def with_values(matrix: csr_array, values: Floats) -> csr_array:
    """Other values at the same entries."""
    return csr_array((np.ascontiguousarray(values), matrix.indices, matrix.indptr), shape=matrix.shape)


def entries(matrix: csr_array, kept: Mask) -> csr_array:
    """Some of the entries, in their order."""
    places = np.flatnonzero(kept)
    pointers = np.searchsorted(places, matrix.indptr).astype(matrix.indptr.dtype)
    return csr_array((matrix.data[places], matrix.indices[places], pointers), shape=matrix.shape)


def presence(matrix: csr_array) -> csr_array:
    """1 wherever the matrix has an entry."""
    return with_values(matrix, np.ones_like(matrix.data))


def scale_rows(matrix: csr_array, factors: ArrayLike) -> csr_array:
    """Each row times its factor."""
    return with_values(matrix, matrix.data * np.repeat(np.asarray(factors, np.float32), np.diff(matrix.indptr)))


def unit_rows(matrix: csr_array) -> csr_array:
    """Rows scaled to length 1; empty rows stay."""
    return scale_rows(matrix, np.maximum(matrix.power(2).sum(1), 1e-24) ** -0.5)


def commonest(bags: csr_array, limit: int) -> csr_array:
    """The `limit` columns with the largest sums, less the empty ones."""
    totals = bags.sum(0)
    order = np.argsort(-totals, kind="stable")[:limit]
    return bags[:, order[totals[order] > 0]]


def word_bags(texts: Sequence[Sequence[str]]) -> tuple[csr_array, list[str]]:
    """(texts, words) 1 for each word that a text has; and the words."""
    column: dict[str, int] = {}
    columns = [column.setdefault(word, len(column)) for words in texts for word in words]
    rows = np.repeat(np.arange(len(texts)), [len(words) for words in texts] or 0)
    return presence(counts(rows, columns, (len(texts), len(column)))), list(column)


def gram_bags(texts: Sequence[str], size: int) -> csr_array:
    """(texts, grams) 1 for each run of `size` characters that an ASCII text has. `size` is at most 8."""
    letters = np.frombuffer("".join(texts).encode(), np.uint8).astype(np.int64)
    rows = np.repeat(np.arange(len(texts)), [len(text) for text in texts] or 0)
    starts = np.flatnonzero(rows[: len(rows) - size + 1] == rows[size - 1 :]) if len(rows) >= size else rows[:0]
    grams, columns = np.unique(sum(letters[starts + place] << 7 * place for place in range(size)), return_inverse=True)
    return presence(counts(rows[starts], columns, (len(texts), len(grams))))


def rarity(bags: csr_array) -> Floats:
    """Each column's inverse document frequency, from 1 for a column that one row has to nearly 0 for all rows.

    A few more rows are imagined, so that in a tiny graph a shared word does not look like a common one.
    """
    rows = bags.shape[0] + _UNSEEN_ROWS
    uses = np.bincount(bags.indices, minlength=bags.shape[1])
    weights: Floats = (np.log(rows / np.maximum(uses, 1)) / np.log(rows)).astype(np.float32)
    return weights


def tf_idf(bags: csr_array) -> csr_array:
    """Unit rows, in which each entry weighs its `rarity`."""
    return unit_rows(with_values(bags, rarity(bags)[bags.indices]))
