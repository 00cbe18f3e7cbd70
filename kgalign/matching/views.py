"""Views: a vector per node, so that a pair's evidence is a dot product."""

import warnings
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

from kgalign.features.bags import presence, unit_rows
from kgalign.graph import Floats, Ints, Mask, Vectors
from kgalign.matching.kernels import sampled_product, top_of_product
from kgalign.matching.neighbours import nearest_both_ways
from kgalign.matching.pairs import Pairs, Source

PROPOSALS = 8
_MAX_PROPOSING_NODES = 400


class View(Source):
    """A similarity between the nodes that have a vector."""

    def __init__(self, name: str, family: str, present: tuple[Mask, Mask]) -> None:
        self.name, self.family, self.present = name, family, present
        self.weight = 0.5 if name == "colours" else 1.0  # in a sum of views

    def similarity(self, pairs: Pairs) -> Floats:
        raise NotImplementedError

    def block(self, nodes: Ints, own: int, other: int) -> Floats:
        """The similarity of `nodes` of graph `own` to every node of graph `other`; the graphs are 0 and 1."""
        raise NotImplementedError

    def compare(self, pairs: Pairs) -> dict[str, Floats]:
        return {self.name: self.similarity(pairs)}

    def describe(self, pairs: Pairs) -> dict[str, Floats]:
        missing = ~(self.present[0][pairs.left] & self.present[1][pairs.right])
        return {f"no {self.name}": missing.astype(np.float32)}


class DenseView(View):
    """A node without a vector has zeros."""

    def __init__(self, name: str, family: str, left: Tensor, right: Tensor, *, proposals: int = PROPOSALS) -> None:
        super().__init__(name, family, (left.any(1).cpu().numpy(), right.any(1).cpu().numpy()))
        self.left, self.right, self.proposals = left, right, proposals

    def propose(self) -> Ints:
        return self._proposed

    def similarity(self, pairs: Pairs) -> Floats:
        return dot_products(self.left, self.right, pairs)

    def block(self, nodes: Ints, own: int, other: int) -> Floats:
        sides = self.left, self.right
        products: Floats = (sides[own][nodes] @ sides[other].T).cpu().numpy()
        return products

    @cached_property
    def _proposed(self) -> Ints:
        return dense_proposals(self.left, self.right, self.proposals)


class SparseView(View):
    """The cosine of TF-IDF weighted bags."""

    def __init__(self, name: str, family: str, left: csr_array, right: csr_array) -> None:
        super().__init__(name, family, (np.diff(left.indptr) > 0, np.diff(right.indptr) > 0))
        self.uses = presence(left).sum(0) + presence(right).sum(0)
        rarity = sparse.diags_array(np.log((left.shape[0] + right.shape[0] + 1) / np.maximum(self.uses, 1)))
        self.left, self.right = (unit_rows((presence(bags) @ rarity).astype(np.float32)) for bags in (left, right))

    def propose(self) -> Ints:
        return self._proposed

    def similarity(self, pairs: Pairs) -> Floats:
        identity = sparse.eye_array(len(self.uses), format="csr")
        return sampled_product(self.left, identity, self.right, pairs.pattern)[:, 0]

    def block(self, nodes: Ints, own: int, other: int) -> Floats:
        sides = self.left, self.right
        products: Floats = (sides[own][nodes] @ sides[other].T).toarray()
        return products

    @cached_property
    def _proposed(self) -> Ints:
        rare = sparse.diags_array((self.uses <= 2 * _MAX_PROPOSING_NODES).astype(np.float32), format="csr")
        rare.eliminate_zeros()
        backward = top_of_product(self.right, rare, self.left, PROPOSALS)
        return np.concatenate([top_of_product(self.left, rare, self.right, PROPOSALS), backward[:, ::-1]])


def by_node(vectors: Vectors, nodes: int, device: torch.device, *, centre: bool) -> Tensor:
    """(nodes, width) unit vectors. Centring takes away what all of a graph's vectors share: a language, a style."""
    values = torch.from_numpy(vectors.values).to(device)
    # The mean of a few vectors is mostly those vectors, so it is shrunk.
    centred = values - values.sum(0) / (len(values) + 20) if centre else values
    return values.new_zeros(nodes, values.shape[1]).index_copy(
        0, torch.from_numpy(vectors.nodes).to(device), functional.normalize(centred)
    )


def dense_proposals(left: Tensor, right: Tensor, k: int) -> Ints:
    """The (n, 2) pairs in which one node is among the other's `k` nearest; nodes with zero vectors are in none."""
    lefts, rights = left.any(1).nonzero()[:, 0], right.any(1).nonzero()[:, 0]
    if not (k and len(lefts) and len(rights)):
        return np.empty((0, 2), np.int64)
    forward, backward = (found.indices for found in nearest_both_ways(left[lefts], right[rights], k))
    ends = (
        torch.cat([lefts.repeat_interleave(forward.shape[1]), lefts[backward.flatten()]]),
        torch.cat([rights[forward.flatten()], rights.repeat_interleave(backward.shape[1])]),
    )
    table: Ints = torch.stack(ends, 1).cpu().numpy()
    return table


def dot_products(left: Tensor, right: Tensor, pairs: Pairs) -> Floats:
    """`left @ right.T` at `pairs` only."""
    pointers, columns = (torch.tensor(array, dtype=torch.int64) for array in (pairs.pattern.indptr, pairs.right))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # torch calls its CSR support beta
        pattern = torch.sparse_csr_tensor(pointers, columns, torch.zeros(len(pairs)), pairs.shape).to(left.device)
        products: Floats = torch.sparse.sampled_addmm(pattern, left, right.T).values().cpu().numpy()
    return products
