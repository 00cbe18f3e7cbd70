"""Sets of (left node, right node) pairs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgalign.graph import Floats, Ints, Mask
from kgalign.numerics.kernels import Indices, best_places, positions

Doubles = NDArray[np.float64]
_RIVALS, _FREE_RIVALS = 3, 8
"""A node keeps its best few candidates whatever their state, and more among those that are still free."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct pairs, sorted by left node and then by right node."""

    left: Ints
    right: Ints
    shape: tuple[int, int]

    @classmethod
    def union(cls, tables: Iterable[Ints], shape: tuple[int, int]) -> "Pairs":
        codes = np.concatenate([np.empty(0, np.int64), *(table[:, 0] * shape[1] + table[:, 1] for table in tables)])
        codes.sort()
        return cls(*np.divmod(codes[np.diff(codes, prepend=-1) > 0], shape[1]), shape)

    @classmethod
    def of(cls, matrix: csr_array) -> "Pairs":
        """The places of a matrix's entries."""
        left, right = matrix.sorted_indices().tocoo(copy=False).coords
        return cls(left.astype(np.int64), right.astype(np.int64), matrix.shape)

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, kept: Mask | Ints) -> "Pairs":
        return Pairs(self.left[kept], self.right[kept], self.shape)

    @property
    def sides(self) -> tuple[Ints, Ints]:
        return self.left, self.right

    @property
    def table(self) -> Ints:
        return np.stack(self.sides, 1)

    @cached_property
    def pattern(self) -> csr_array:
        """A matrix whose entries are these pairs, in order."""
        pointers = np.r_[0, np.bincount(self.left, minlength=self.shape[0]).cumsum()].astype(np.int32)
        return csr_array((np.ones(len(self), np.float32), self.right.astype(np.int32), pointers), shape=self.shape)

    def find(self, table: Ints) -> Indices:
        """The position of each (left, right) row among these pairs, or -1."""
        return positions(self.pattern, table[:, 0], table[:, 1])

    def places_in(self, others: "Pairs") -> Indices:
        """The position of each of these pairs among `others`, or -1. Many sources ask the same in a round."""
        if others not in self._places:
            self._places[others] = positions(others.pattern, self.left, self.right)
        return self._places[others]

    @cached_property
    def _places(self) -> "WeakKeyDictionary[Pairs, Indices]":
        return WeakKeyDictionary()

    def sample(self, matrix: csr_array) -> Floats:
        """The matrix's value at each of these pairs."""
        matrix = matrix.sorted_indices()
        values: Floats = np.append(matrix.data, np.float32(0))[positions(matrix, self.left, self.right)]
        return values

    def among(self, table: Ints) -> Mask:
        """Which of these pairs are rows of `table`."""
        found = np.zeros(len(self) + 1, bool)
        found[self.find(table)] = True
        return found[:-1]


class Shortlists(NamedTuple):
    """For each graph, (nodes, k) every node's best partners in the other: best first, then -1.

    With `owners`, the lists are between things that nodes have, such as their labels.
    """

    of_left: Indices
    of_right: Indices
    owners: tuple[Ints, Ints] | None = None

    def table(self, free: Sequence[Mask] | None = None, settled: Sequence[Mask] | None = None) -> Ints:
        """The (n, 2) pairs. Given which nodes are still `free`, pairs far down a list count only if both ends are.

        The first few stay, because a pair is judged by its lead over them. A `settled` node keeps only the first.
        """
        tables = []
        for side, partners in enumerate((self.of_left, self.of_right)):
            wanted, nodes = partners >= 0, np.arange(len(partners))
            if self.owners:
                nodes, partners = self.owners[side], self.owners[1 - side][partners]
            if free:
                both = free[side][nodes, None] & free[1 - side][partners]
                wanted[:, _RIVALS:] &= (both & (both.cumsum(1, dtype=np.int8) <= _FREE_RIVALS))[:, _RIVALS:]
            if settled:
                wanted[settled[side][nodes], 1:] = False
            ends = np.repeat(nodes, wanted.sum(1)), partners[wanted]
            tables.append(np.stack(ends[::-1] if side else ends, 1))
        return np.concatenate(tables)


def touching(pairs: Ints, others: Ints) -> Mask:
    """Which of the (n, 2) `pairs` share a node with one of `others`."""
    return np.isin(pairs[:, 0], others[:, 0]) | np.isin(pairs[:, 1], others[:, 1])


def best_per_group(groups: Ints, values: Doubles | Floats, limit: int) -> Ints:
    """The positions of each group's `limit` largest values, by group and then largest first."""
    count = int(groups.max(initial=-1)) + 1
    places = best_places(np.ascontiguousarray(values, float), np.ascontiguousarray(groups, np.int64), count, limit)
    return places[places >= 0]


def crossed(starts: Sequence[Ints], rows: Sequence[Ints]) -> tuple[Ints, Ints, Ints]:
    """For pairs of rows of two ragged tables, every combination of their entries: the pair's number, and both entries.

    A row's entries lie between its own start and the next row's.
    """
    (left_starts, right_starts), (left, right) = starts, rows
    widths = right_starts[right + 1] - right_starts[right]
    counts = (left_starts[left + 1] - left_starts[left]) * widths
    pair = np.repeat(np.arange(len(left)), counts)
    down, across = np.divmod(np.arange(len(pair)) - (counts.cumsum() - counts)[pair], widths[pair])
    return pair, left_starts[left][pair] + down, right_starts[right][pair] + across
