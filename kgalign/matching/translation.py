"""Views for vectors that the two graphs do not share, through a linear map learned from the matched pairs.

Each side is whitened on its own. The map is then the sum of x y^T over the matched pairs (x, y). A node's own pair is
taken out of its translation, so a match never vouches for itself.
"""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

from kgalign.features.bags import commonest, unit_rows
from kgalign.graph import Floats, Ints
from kgalign.matching.pairs import Belief, Pairs, Source
from kgalign.matching.views import dense_proposals, dot_products

WIDTH = 128
_BAG_COLUMNS = 600


class Translation(Source):
    """Takes whitened vectors, with zeros for nodes that have none."""

    def __init__(self, name: str, family: str, left: Tensor, right: Tensor, *, proposals: int = 0) -> None:
        self.name, self.family, self.proposals = name, family, proposals
        self.left, self.right = left, right

    def learn(self, belief: Belief) -> None:
        left, right = self.left, self.right
        partners_of_left = torch.from_numpy(belief.matrix @ right.cpu().numpy()).to(left)
        partners_of_right = torch.from_numpy(belief.matrix.T @ left.cpu().numpy()).to(left)
        mapping = left.T @ partners_of_left
        # Rows have unit length, so a node's own pair adds exactly its partner.
        forward = functional.normalize(left @ mapping - partners_of_left * left.any(1, keepdim=True), eps=0.1)
        backward = functional.normalize(right @ mapping.T - partners_of_right * right.any(1, keepdim=True), eps=0.1)
        self.vectors = torch.cat([forward, left], 1) / 2, torch.cat([right, backward], 1)

    def propose(self) -> Ints:
        return dense_proposals(*self.vectors, self.proposals)

    def compare(self, pairs: Pairs) -> dict[str, Floats]:
        return {self.name: dot_products(*self.vectors, pairs)}


def whiten(vectors: Tensor) -> Tensor:
    """Unit vectors along the main directions, which are brought close to equal variance. Zero rows stay."""
    present = vectors.any(1, keepdim=True)
    centred = (vectors - vectors.sum(0) / present.sum().clamp(min=1)) * present
    variances, directions = torch.linalg.eigh((centred.T @ centred).double())
    variances, directions = variances[-WIDTH:].clamp(min=0), directions[:, -WIDTH:]
    return functional.normalize(centred @ (directions * (variances + 0.3 * variances.mean() + 1e-9).rsqrt()).float())


def whiten_bags(bags: csr_array, device: torch.device) -> Tensor:
    """`whiten` for sparse counts."""
    dense = unit_rows(commonest(bags.log1p(), _BAG_COLUMNS)).toarray().astype(np.float32)
    return whiten(torch.from_numpy(dense).to(device))
