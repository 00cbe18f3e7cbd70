"""The soft alignment that evidence is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array, csr_array, triu

from kgalign.graph import Floats, Ints
from kgalign.numerics.kernels import Layers, sampled_product
from kgalign.numerics.matrices import counts, entries, identity
from kgalign.numerics.pairs import Pairs, touching

SURE = 0.9
"""A pair this likely is a sure link: it is counted, taught to MEAformer, and takes its nodes out of the search."""
CERTAIN = 0.99
"""Further rounds hardly ever overturn a pair this likely."""
MATCHED = 0.3
"""Correspondences are learned from the pairs that are likelier than this."""
_HALF_MATURE = 30
"""The number of links at which `maturity` is a half."""
_LEAST_DRAWN = 0.07
"""A less likely pair is never drawn as an example."""


@dataclass(frozen=True, eq=False)
class Belief:
    """The soft alignment P: a (left nodes, right nodes) matrix of probabilities."""

    matrix: csr_array

    @classmethod
    def of(cls, table: Ints, probability: ArrayLike, shape: tuple[int, int]) -> "Belief":
        return cls(counts(table[:, 0], table[:, 1], shape, probability))

    def above(self, level: ArrayLike) -> Ints:
        """The (n, 2) pairs that are likelier than `level`."""
        found = self.matrix.tocoo()
        pairs: Ints = np.stack(found.coords, 1, dtype=np.int64)[np.greater(found.data, level)]
        return pairs

    def draw(self, random: np.random.Generator) -> Ints:
        """Each pair with its own probability. Long shots are left out: learning from them blurs all the others."""
        return self.above(np.maximum(random.random(self.matrix.nnz), _LEAST_DRAWN))

    def moved_towards(self, other: "Belief") -> "Belief":
        """Most of the way, which damps swings."""
        return Belief(0.7 * other.matrix + 0.3 * self.matrix)

    def with_links(self, links: Ints) -> "Belief":
        """Certain of these (n, 2) pairs, and so rid of their rivals."""
        others = entries(self.matrix, ~touching(self.above(-1), links))
        return Belief(others + Belief.of(links, 1, self.matrix.shape).matrix)

    def at_least(self, floor: float) -> "Belief":
        """Without the pairs below `floor`."""
        return Belief(entries(self.matrix, self.matrix.data >= floor))

    @property
    def targets(self) -> "Belief":
        """Which nodes count as the same at the far end of an edge."""
        return self

    @property
    def each_once(self) -> coo_array:
        """The pairs, for counts from which a pair must be able to take itself out."""
        return self.matrix.tocoo()

    @cached_property
    def maturity(self) -> float:
        """How far what is learned from all links together counts. From a handful, whatever is left over looks alike."""
        links = float(self.matrix.sum())
        return links / (links + _HALF_MATURE)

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


class BeliefWithin(Belief):
    """The duplicates within one graph. Its matrix has each pair both ways round."""

    @property
    def each_once(self) -> coo_array:
        return triu(self.matrix)

    @cached_property
    def targets(self) -> Belief:
        """Each node is also the same as itself, though nothing can be learned from that."""
        return Belief(self.matrix + identity(self.matrix.shape[0]))
