"""Sets of (left node, right node) pairs, beliefs about them, and the shape of a source of evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, eye_array

from kgalign.alignment import no_pairs
from kgalign.features.bags import counts
from kgalign.graph import Floats, Ints, Mask
from kgalign.matching.kernels import sampled_product

SURE = 0.9
MATCHED = 0.3
"""Correspondences are learned from the pairs that are likelier than this."""
_LEAST_DRAWN = 0.07


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct pairs, sorted by left node and then by right node."""

    left: Ints
    right: Ints
    shape: tuple[int, int]

    @classmethod
    def union(cls, tables: Iterable[Ints], shape: tuple[int, int]) -> "Pairs":
        table = np.concatenate([no_pairs(), *tables])
        codes = np.sort(table[:, 0] * shape[1] + table[:, 1])
        return cls(*np.divmod(codes[np.diff(codes, prepend=-1) > 0], shape[1]), shape)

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
        pointers = np.r_[0, np.bincount(self.left, minlength=self.shape[0]).cumsum()]
        return csr_array((np.ones(len(self), np.float32), self.right, pointers), shape=self.shape)

    def find(self, table: Ints) -> Ints:
        """The position of each (left, right) row among these pairs, or -1."""
        codes = np.append(self.left * self.shape[1] + self.right, -1)
        wanted = table[:, 0] * self.shape[1] + table[:, 1]
        positions = np.searchsorted(codes[:-1], wanted)
        return np.where(codes[positions] == wanted, positions, -1)

    def among(self, table: Ints) -> Mask:
        """Which of these pairs are rows of `table`."""
        found = np.zeros(len(self) + 1, bool)
        found[self.find(table)] = True
        return found[:-1]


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

    def rivalling(self, adjacency: Sequence[csr_array], pairs: Pairs) -> tuple[Floats, Floats]:
        """For each side of each pair, the weight of its neighbours that are matched to the pair's other node.

        If the pair is true, those matches are not, so they must not count against it.
        """
        left, right = (eye_array(size, format="csr") for size in pairs.shape)
        return (
            sampled_product(adjacency[0], left, self.matrix.T.tocsr(), pairs.pattern)[:, 0],
            sampled_product(self.matrix, right, adjacency[1], pairs.pattern)[:, 0],
        )


def touching(pairs: Ints, others: Ints) -> Mask:
    """Which of the (n, 2) `pairs` share a node with one of `others`."""
    return np.isin(pairs[:, 0], others[:, 0]) | np.isin(pairs[:, 1], others[:, 1])


class Source:
    """One kind of evidence. Its `family` is what it is drawn from; sources of different families err independently."""

    family: str

    def learn(self, belief: Belief) -> None:
        """Take in the current alignment."""

    def propose(self) -> Ints:
        """(n, 2) pairs that this evidence favours."""
        return no_pairs()

    def compare(self, pairs: Pairs) -> dict[str, Floats]:
        """Features that grow with a pair's likelihood, and are worth comparing with those of its rivals."""
        return {}

    def describe(self, pairs: Pairs) -> dict[str, Floats]:
        """Features that stand on their own."""
        return {}
