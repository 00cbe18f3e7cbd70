"""Views: a vector per node, so that a pair's evidence is a dot product."""

from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

from kgalign.features.bags import identity, presence, unit_rows
from kgalign.graph import Floats, Ints, Mask, Vectors
from kgalign.matching.pairs import Named, Pairs, Shortlists, Source
from kgalign.numerics import storage
from kgalign.numerics.dense import dot_products
from kgalign.numerics.kernels import sampled_product, top_of_product
from kgalign.numerics.neighbours import nearest_both_ways
from kgalign.numerics.spreading import Spread

PROPOSALS = 8
_MAX_PROPOSING_NODES = 400


class View(Source):
    """A similarity between the nodes that have a vector."""

    def __init__(self, name: str, family: str, present: tuple[Mask, Mask]) -> None:
        self.name, self.family, self.present = name, family, present
        self.weight = 0.5 if name == "colours" else 1.0  # in a sum of views

    def propose(self) -> Shortlists:
        raise NotImplementedError

    def similarity(self, pairs: Pairs) -> Floats:
        raise NotImplementedError

    def block(self, nodes: Ints, own: int, other: int) -> Tensor:
        """The similarity of `nodes` of graph `own` to every node of graph `other`; the graphs are 0 and 1."""
        raise NotImplementedError

    def features(self, pairs: Pairs) -> tuple[Named, Named]:
        missing = ~(self.present[0][pairs.left] & self.present[1][pairs.right])
        return {self.name: self.similarity(pairs)}, {f"no {self.name}": missing.astype(np.float32)}


class DenseView(View):
    """A node without a vector has zeros."""

    def __init__(
        self, name: str, family: str, left: Tensor, right: Tensor, spread: Spread, *, proposals: int = PROPOSALS
    ) -> None:
        super().__init__(name, family, (left.any(1).cpu().numpy(), right.any(1).cpu().numpy()))
        self.left, self.right, self.spread, self.proposals = left, right, spread, proposals

    def propose(self) -> Shortlists:
        return self._proposed

    def similarity(self, pairs: Pairs) -> Floats:
        return dot_products(self.left, self.right, pairs)

    def block(self, nodes: Ints, own: int, other: int) -> Tensor:
        sides = self.left, self.right
        return sides[own][nodes] @ sides[other].T

    @cached_property
    def _proposed(self) -> Shortlists:
        return dense_proposals(self.left, self.right, self.proposals, self.spread)


class SparseView(View):
    """The cosine of TF-IDF weighted bags."""

    def __init__(self, name: str, family: str, left: csr_array, right: csr_array) -> None:
        super().__init__(name, family, (np.diff(left.indptr) > 0, np.diff(right.indptr) > 0))
        self.uses = presence(left).sum(0) + presence(right).sum(0)
        rarity = sparse.diags_array(np.log((left.shape[0] + right.shape[0] + 1) / np.maximum(self.uses, 1)))
        self.left, self.right = (unit_rows((presence(bags) @ rarity).astype(np.float32)) for bags in (left, right))
        self._holders = self.left.T.tocsr(), self.right.T.tocsr()

    def propose(self) -> Shortlists:
        return self._proposed

    def similarity(self, pairs: Pairs) -> Floats:
        products: Floats = sampled_product(self.left, identity(len(self.uses)), self.right, pairs.pattern)[0]
        return products

    def block(self, nodes: Ints, own: int, other: int) -> Tensor:
        return torch.from_numpy(((self.left, self.right)[own][nodes] @ self._holders[other]).toarray())

    @cached_property
    def _proposed(self) -> Shortlists:
        rare = sparse.diags_array((self.uses <= 2 * _MAX_PROPOSING_NODES).astype(np.float32), format="csr")
        rare.eliminate_zeros()
        return Shortlists(
            top_of_product(self.left, rare, self._holders[1], PROPOSALS),
            top_of_product(self.right, rare, self._holders[0], PROPOSALS),
        )


def by_node(vectors: Vectors, nodes: int, device: torch.device, *, centre: bool) -> Tensor:
    """(nodes, width) unit vectors. Centring takes away what all of a graph's vectors share: a language, a style."""
    values, rows = torch.from_numpy(vectors.values), torch.from_numpy(vectors.nodes).to(device)
    # The mean of a few vectors is mostly those vectors, so it is shrunk.
    mean = centre * values.sum(0) / (len(values) + 20)
    result = storage.zeros_on(device, nodes, values.shape[1])
    for block in storage.blocks(len(values)):
        result[rows[block]] = functional.normalize(values[block] - mean).to(device)
    return result


def dense_proposals(left: Tensor, right: Tensor, k: int, spread: Spread) -> Shortlists:
    """Each node's `k` nearest. Nodes with zero vectors have none, and are nobody's."""
    sides = left, right
    nodes = [side.any(1).nonzero()[:, 0] for side in sides]
    lists = [np.full((len(side), k), -1, np.int32) for side in sides]
    if all(map(len, nodes)):
        left, right = (side if len(own) == len(side) else side[own] for side, own in zip(sides, nodes, strict=True))
        for side, (_, indices) in enumerate(nearest_both_ways(left, right, k, spread)):
            lists[side][nodes[side].cpu().numpy(), : indices.shape[1]] = nodes[1 - side][indices].cpu().numpy()
    return Shortlists(*lists)
