"""Views: a vector per node, so that a pair's evidence is a dot product."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

from kgalign.evidence.source import Static
from kgalign.graph import Floats, Mask, Vectors
from kgalign.numerics import storage
from kgalign.numerics.dense import dot_products
from kgalign.numerics.kernels import sampled_product, top_of_product
from kgalign.numerics.matrices import identity, rarity, tf_idf
from kgalign.numerics.neighbours import nearest_both_ways
from kgalign.numerics.pairs import Pairs, Shortlists
from kgalign.numerics.spreading import Spread

PROPOSALS = 8
"""Candidates for each node. Several views propose, so each needs few."""
_MAX_PROPOSING_USES = 800
"""A word or gram that more nodes have finds no candidates, which keeps the search linear."""


class View(Static):
    """A similarity between the nodes for which it is `present`."""

    def __init__(self, feature: str, present: tuple[Mask, Mask]) -> None:
        super().__init__()
        self.feature, self.present = feature, present

    def propose(self) -> Shortlists | None:
        return self.shortlists

    @cached_property
    def shortlists(self) -> Shortlists:
        return self.search(PROPOSALS)

    def search(self, count: int) -> Shortlists:
        raise NotImplementedError

    def similarity(self, pairs: Pairs) -> Floats:
        raise NotImplementedError

    def compare(self, pairs: Pairs) -> dict[str, Floats]:
        known = self.present[0][pairs.left] & self.present[1][pairs.right]
        return {self.feature: self.similarity(pairs), f"{self.feature} known": known.astype(np.float32)}


class DenseView(View):
    """A node without a vector has zeros."""

    def __init__(self, feature: str, left: Tensor, right: Tensor, spread: Spread, *, proposes: bool = True) -> None:
        super().__init__(feature, (left.any(1).cpu().numpy(), right.any(1).cpu().numpy()))
        self.left, self.right, self.spread, self.proposes = left, right, spread, proposes

    def propose(self) -> Shortlists | None:
        return self.shortlists if self.proposes else None

    def search(self, count: int) -> Shortlists:
        return dense_proposals(self.left, self.right, count, self.spread)

    def similarity(self, pairs: Pairs) -> Floats:
        return dot_products(self.left, self.right, pairs)


class SparseView(View):
    """The cosine of TF-IDF weighted bags."""

    def __init__(self, feature: str, left: csr_array, right: csr_array) -> None:
        super().__init__(feature, (np.diff(left.indptr) > 0, np.diff(right.indptr) > 0))
        bags = sparse.vstack([left, right], format="csr")
        self.searched = np.bincount(bags.indices, minlength=bags.shape[1]) <= _MAX_PROPOSING_USES
        vectors, squares = tf_idf(bags), rarity(bags) ** 2
        self.left, self.right = vectors[: left.shape[0]], vectors[left.shape[0] :]
        self.lengths = [np.sqrt(side @ squares) + 1e-6 for side in (left, right)]

    def search(self, count: int) -> Shortlists:
        rare = sparse.diags_array(self.searched.astype(np.float32), format="csr")
        rare.eliminate_zeros()
        return Shortlists(
            top_of_product(self.left, rare, self.right.T.tocsr(), count),
            top_of_product(self.right, rare, self.left.T.tocsr(), count),
        )

    def similarity(self, pairs: Pairs) -> Floats:
        return shared((self.left, self.right), pairs)

    def compare(self, pairs: Pairs) -> dict[str, Floats]:
        """Besides the cosine: how much of the smaller bag is in the larger, and how much the two share in all."""
        features = super().compare(pairs)
        smaller, larger = np.sort([self.lengths[0][pairs.left], self.lengths[1][pairs.right]], 0)
        products = features[self.feature] * smaller * larger
        features[f"{self.feature} contained"] = products / smaller**2
        features[f"{self.feature} shared"] = np.log1p(products)
        return features


def shared(bags: Sequence[csr_array], pairs: Pairs) -> Floats:
    """The dot product of each pair's rows, in the left graph's bags and the right one's."""
    products: Floats = sampled_product(bags[0], identity(bags[0].shape[1]), bags[1], pairs.pattern)[0]
    return products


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
    return Shortlists(lists[0], lists[1])
