"""Evidence from where two nodes lie among the matched nodes, whatever the relations."""

from dataclasses import dataclass

import numpy as np
import torch

from kgalign.evidence.belief import Belief
from kgalign.evidence.facts import Facts
from kgalign.evidence.source import Described, lesser_and_greater
from kgalign.graph import Floats
from kgalign.numerics.dense import dot_products, times
from kgalign.numerics.kernels import Layers, sampled_product
from kgalign.numerics.matrices import counts, presence, scale_rows, with_values
from kgalign.numerics.pairs import Pairs

_LABEL_PARTS, _PART_WIDTH = 4, 64
"""Labels are spread a part at a time, which keeps them small."""
_MANY_SHARED = 3
"""Two nodes that share more neighbours are judged by proportions: a hub has many that its partner lacks."""


class Neighbourhood:
    """Compares matched neighbours exactly, and the nodes two hops away through random labels."""

    def __init__(self, left: Facts, right: Facts, random: np.random.Generator, device: torch.device) -> None:
        self.device = device
        self.adjacency = [
            presence(counts(side.table[:, 0], side.table[:, 2], (side.nodes,) * 2)) for side in (left, right)
        ]
        self.degrees = [np.diff(side.indptr).astype(np.float32) for side in self.adjacency]
        self.steps = [
            scale_rows(with_values(side, ((1 + degree) ** -0.5)[side.indices]), (1 + degree) ** -0.25)
            for side, degree in zip(self.adjacency, self.degrees, strict=True)
        ]
        self.echoes = [torch.from_numpy((step * step.T).sum(1)).to(device)[:, None] for step in self.steps]
        self.labels = 2 * random.integers(2, size=(_LABEL_PARTS, left.nodes, _PART_WIDTH), dtype=np.int8) - 1

    def fit(self, belief: Belief) -> "NeighbourEvidence":
        return NeighbourEvidence(self, belief.targets)

    def weighted(self, power: int) -> list[Layers]:
        """Each graph's adjacency: as it is, and with neighbours that count for less the more edges they have."""
        return [
            Layers(side, np.c_[side.data, (np.log(2 + degree) ** -power)[side.indices]])
            for side, degree in zip(self.adjacency, self.degrees, strict=True)
        ]


@dataclass(frozen=True)
class NeighbourEvidence:
    graphs: Neighbourhood
    belief: Belief

    def propose(self) -> None:
        return None

    def describe(self, pairs: Pairs) -> Described:
        left, right = self.graphs.weighted(1)
        shared, weight = sampled_product(left, self.belief.matrix, right, pairs.pattern)
        (left_count, left_squares), (right_count, right_squares) = self._matched(self.graphs.weighted(2), pairs)
        degrees = [(np.log1p(own) / 2)[nodes] for own, nodes in zip(self.graphs.degrees, pairs.sides, strict=True)]
        scale = np.maximum(shared / _MANY_SHARED, 1)
        unshared = (np.log1p(np.maximum(count - shared, 0) / scale) for count in (left_count, right_count))
        return {
            "neighbours": weight / (np.sqrt(left_squares * right_squares) + 0.02) * self.belief.maturity,
            "two hops": self._two_hops(pairs) * self.belief.maturity,
            "shared neighbours": np.log1p(shared),
            "degree gap": np.abs(degrees[0] - degrees[1]) * 2 / np.sqrt(scale),
            **lesser_and_greater("lower degree", "higher degree", *degrees),
            **lesser_and_greater("fewer unshared neighbours", "more unshared neighbours", *unshared),
        }

    def _matched(self, adjacency: list[Layers], pairs: Pairs) -> list[Floats]:
        """For each side, (layers, pairs) the weight of its matched neighbours."""
        found = []
        rivalling = self.belief.rivalling(adjacency, pairs)
        for side, mass, nodes, own in zip(adjacency, self.belief.masses, pairs.sides, rivalling, strict=True):
            totals = np.stack([with_values(side.pattern, values) @ mass for values in side.values.T])
            found.append(np.maximum(totals.take(nodes, 1) - own, 0))
        return found

    def _two_hops(self, pairs: Pairs) -> Floats:
        """The cosine of the labels that reach each node in two steps, where partners have the same label."""
        products = np.zeros(len(pairs), np.float32)
        squares = [torch.zeros(size, device=self.graphs.device) for size in pairs.shape]
        mass = torch.from_numpy(self.belief.masses[0]).to(self.graphs.device)[:, None]
        for part in self.graphs.labels:
            labels = torch.from_numpy(part).to(self.graphs.device).float()
            sides = zip(
                self.graphs.steps,
                self.graphs.echoes,
                (labels * mass, times(self.belief.transposed, labels)),
                strict=True,
            )
            # A node's own label comes back as an echo.
            left, right = (times(step, times(step, own)).addcmul_(echo, own, value=-1) for step, echo, own in sides)
            products += dot_products(left, right, pairs)
            for total, spread in zip(squares, (left, right), strict=True):
                total += spread.norm(dim=1).square()
        for total, nodes in zip(squares, pairs.sides, strict=True):
            products /= total.sqrt().clamp(min=0.01).cpu().numpy()[nodes]
        return products
