"""Views for vectors that the two graphs do not share, through a linear map learned from the matched pairs.

Each side is whitened on its own. The map is then the sum of x y^T over the matched pairs (x, y). A node's own pair is
taken out of its translation, so a match is never evidence for itself.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

from kgalign.evidence.belief import Belief
from kgalign.evidence.source import Described
from kgalign.evidence.views import PROPOSALS, dense_proposals
from kgalign.numerics import storage
from kgalign.numerics.dense import dot_products, times
from kgalign.numerics.matrices import commonest, unit_rows
from kgalign.numerics.pairs import Pairs, Shortlists
from kgalign.numerics.spreading import Spread

WIDTH = 128
"""The directions that are kept. A regression on more would need more links than most runs have."""
_BAG_COLUMNS = 600
"""Only the commonest keys recur often enough for a translation to be learned."""


@dataclass(frozen=True)
class Translation:
    """Takes whitened vectors, with zeros for nodes that have none. It proposes pairs if given a way to `search`."""

    feature: str
    left: Tensor
    right: Tensor
    search: Spread | None = None

    def fit(self, belief: Belief) -> "TranslatedView":
        return TranslatedView(self, belief, self.left.T @ times(belief.matrix, self.right))


@dataclass(frozen=True)
class TranslatedView:
    vectors: Translation
    belief: Belief
    mapping: Tensor

    def propose(self) -> Shortlists | None:
        if self.vectors.search is None:
            return None
        left = torch.cat([self._translated(0), self.vectors.left], 1)
        right = torch.cat([self.vectors.right, self._translated(1)], 1)
        return dense_proposals(left, right, PROPOSALS, self.vectors.search)

    def describe(self, pairs: Pairs) -> Described:
        forward = dot_products(self._translated(0), self.vectors.right, pairs)
        backward = dot_products(self.vectors.left, self._translated(1), pairs)
        return {self.vectors.feature: (forward + backward) / 2 * self.belief.maturity}

    def _translated(self, side: int) -> Tensor:
        """One graph's vectors in the other's terms."""
        own, other = (self.vectors.right, self.vectors.left) if side else (self.vectors.left, self.vectors.right)
        partners = times(self.belief.transposed if side else self.belief.matrix, other).mul_(own.any(1, keepdim=True))
        # Rows have unit length, so a node's own pair adds exactly its partner.
        translated = partners.addmm_(own, self.mapping.T if side else self.mapping, beta=-1)
        return functional.normalize(translated, eps=0.1, out=translated)


def whiten_vectors(parts: Sequence[Tensor]) -> Tensor:
    """Several kinds of vector, side by side, as unit vectors along their main directions. Zero rows stay."""

    def joined(rows: slice) -> Tensor:
        return torch.cat([part[rows] for part in parts], 1)

    none = joined(slice(0, 0)).double()
    total, squares = none.sum(0), none.T @ none
    for block in map(joined, storage.blocks(len(parts[0]))):
        total, squares = total + block.sum(0), squares + block.T @ block
    present = torch.stack([part.any(1) for part in parts]).any(0)
    return _whitened(lambda rows, projection: joined(rows) @ projection, present, total, squares)


def whiten_bags(bags: csr_array, device: torch.device) -> Tensor:
    """The same for sparse counts."""
    common = unit_rows(commonest(bags.log1p(), _BAG_COLUMNS))
    exact = common.astype(np.float64)
    moments = np.diff(common.indptr) > 0, exact.sum(0), (exact.T @ exact).toarray()
    present, total, squares = (torch.from_numpy(each).to(device) for each in moments)
    return _whitened(lambda rows, projection: times(common[rows], projection), present, total, squares)


def _whitened(project: Callable[[slice, Tensor], Tensor], present: Tensor, total: Tensor, squares: Tensor) -> Tensor:
    """From the sum of the rows, and of their outer products. The directions are brought close to equal variance."""
    mean = total / present.sum().clamp(min=1)
    variances, directions = torch.linalg.eigh(squares - total.outer(mean))
    variances, directions = variances[-WIDTH:].clamp(min=0), directions[:, -WIDTH:]
    projection = (directions * (variances + 0.3 * variances.mean() + 1e-9).rsqrt()).float().contiguous()
    result, centre = storage.zeros_on(total.device, len(present), len(variances)), mean.float() @ projection
    for rows in storage.blocks(len(present)):
        result[rows] = functional.normalize(project(rows, projection) - centre) * present[rows, None]
    return result
