"""Sets of (left node, right node) pairs, beliefs about them, and the shape of a source of evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from kgalign.features.bags import counts, identity
from kgalign.graph import Floats, Ints, Mask
from kgalign.numerics.kernels import Indices, Layers, positions, sampled_product

SURE = 0.9
MATCHED = 0.3
"""Correspondences are learned from the pairs that are likelier than this."""
_LEAST_DRAWN = 0.07
_RIVALS, _FREE_RIVALS = 3, 8

Named = dict[str, Floats]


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

    def __getitem__(self, kept: Mask) -> "Pairs":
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
    """For each graph, (nodes, k) every node's best partners in the other: best first, then -1."""

    of_left: Indices
    of_right: Indices

    def table(self, free: tuple[Mask, Mask] | None = None) -> Ints:
        """The (n, 2) pairs. Given which nodes are still `free`, pairs far down a list count only if both ends are.

        The first few stay in any case, because a pair is judged by its lead over them.
        """
        tables = []
        for side, partners in enumerate(self):
            wanted = partners >= 0
            if free:
                both = free[side][:, None] & free[1 - side][partners]
                wanted[:, _RIVALS:] &= (both & (both.cumsum(1, dtype=np.int8) <= _FREE_RIVALS))[:, _RIVALS:]
            ends = np.repeat(np.arange(len(partners)), wanted.sum(1)), partners[wanted]
            tables.append(np.stack(ends[::-1] if side else ends, 1))
        return np.concatenate(tables)


@dataclass(frozen=True, eq=False)
class Belief:
    """The soft alignment P: a (left nodes, right nodes) matrix of probabilities."""

    matrix: csr_array

    @classmethod
    def of(cls, table: Ints, probability: ArrayLike, shape: tuple[int, int]) -> "Belief":
        return cls(counts(table[:, 0], table[:, 1], shape, probability))

    def above(self, level: ArrayLike) -> Ints:
        """The (n, 2) pairs that are likelier than `level`."""
        entries = self.matrix.tocoo()
        pairs: Ints = np.stack(entries.coords, 1, dtype=np.int64)[np.greater(entries.data, level)]
        return pairs

    def draw(self, random: np.random.Generator) -> Ints:
        """Each pair with its own probability. Long shots are left out: learning from them blurs all the others."""
        return self.above(np.maximum(random.random(self.matrix.nnz), _LEAST_DRAWN))

    def moved_towards(self, other: "Belief", floor: float) -> "Belief":
        """Most of the way, which damps swings; pairs that end below `floor` are dropped."""
        mixed = 0.7 * other.matrix + 0.3 * self.matrix
        mixed.data[mixed.data < floor] = 0
        mixed.eliminate_zeros()
        return Belief(mixed)

    @cached_property
    def matched(self) -> csr_array:
        """1 at each pair that counts as matched."""
        return Belief.of(self.above(MATCHED), 1, self.matrix.shape).matrix

    @cached_property
    def masses(self) -> tuple[Floats, Floats]:
        """For each side, how surely each node has found its partner."""
        return np.minimum(self.matrix.sum(1), 1), np.minimum(self.matrix.sum(0), 1)

    @cached_property
    def transposed(self) -> csr_array:
        return self.matrix.T.tocsr()

    def rivalling(self, adjacency: Sequence[csr_array | Layers], pairs: Pairs) -> tuple[Floats, Floats]:
        """For each side, (layers, pairs) the weight of its neighbours that are matched to the pair's other node.

        If the pair is true, those matches are not, so they must not count against it.
        """
        left, right = map(identity, pairs.shape)
        return (
            sampled_product(adjacency[0], left, self.transposed, pairs.pattern),
            sampled_product(self.matrix, right, adjacency[1], pairs.pattern),
        )


def touching(pairs: Ints, others: Ints) -> Mask:
    """Which of the (n, 2) `pairs` share a node with one of `others`."""
    return np.isin(pairs[:, 0], others[:, 0]) | np.isin(pairs[:, 1], others[:, 1])


class Source:
    """One kind of evidence. Its `family` is what it is drawn from; sources of different families err independently."""

    family: str

    def learn(self, belief: Belief) -> None:
        """Take in the current alignment."""

    def propose(self) -> Shortlists | None:
        """The partners that this evidence favours."""
        return None

    def features(self, pairs: Pairs) -> tuple[Named, Named]:
        """Those that grow with a pair's likelihood and are worth comparing with its rivals'; and the others."""
        raise NotImplementedError
