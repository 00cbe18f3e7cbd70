"""Evidence from where two nodes lie among the matched nodes, whatever the relations."""

import numpy as np
import torch

from kgalign.features.bags import counts, presence, scale_rows, with_values
from kgalign.features.facts import Facts
from kgalign.graph import Floats
from kgalign.matching.pairs import Belief, Named, Pairs, Source
from kgalign.numerics.dense import dot_products, times
from kgalign.numerics.kernels import Layers, sampled_product

_LABEL_PARTS, _PART_WIDTH = 4, 64
"""Labels are spread a part at a time, which keeps them small."""


class Neighbourhood(Source):
    """Compares matched neighbours exactly, and the nodes two hops away through random labels."""

    family = "edge"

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

    def learn(self, belief: Belief) -> None:
        self.belief = belief

    def features(self, pairs: Pairs) -> tuple[Named, Named]:
        left, right = self._weighted(1)
        shared, weight = sampled_product(left, self.belief.matrix, right, pairs.pattern)
        (left_count, left_squares), (right_count, right_squares) = self._matched(self._weighted(2), pairs)
        compared = {
            "neighbours": weight / (np.sqrt(left_squares * right_squares) + 0.02),
            "two hops": self._two_hops(pairs),
        }
        context = {"shared neighbours": np.log1p(shared)}
        for side, nodes, degree, count in zip(
            ("left", "right"), pairs.sides, self.degrees, (left_count, right_count), strict=True
        ):
            context[f"{side} degree"] = (np.log1p(degree) / 2)[nodes]
            context[f"{side} unshared neighbours"] = np.log1p(np.maximum(count - shared, 0))
        context["degree gap"] = np.abs(context["left degree"] - context["right degree"]) * 2
        return compared, context

    def _weighted(self, power: int) -> list[Layers]:
        """Each graph's adjacency: as it is, and with neighbours that count for less the more edges they have."""
        return [
            Layers(side, np.c_[side.data, (np.log(2 + degree) ** -power)[side.indices]])
            for side, degree in zip(self.adjacency, self.degrees, strict=True)
        ]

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
        squares = [torch.zeros(size, device=self.device) for size in pairs.shape]
        mass = torch.from_numpy(self.belief.masses[0]).to(self.device)[:, None]
        for part in self.labels:
            labels = torch.from_numpy(part).to(self.device).float()
            sides = zip(self.steps, self.echoes, (labels * mass, times(self.belief.transposed, labels)), strict=True)
            # A node's own label comes back as an echo.
            left, right = (times(step, times(step, own)).addcmul_(echo, own, value=-1) for step, echo, own in sides)
            products += dot_products(left, right, pairs)
            for total, spread in zip(squares, (left, right), strict=True):
                total += spread.norm(dim=1).square()
        for total, nodes in zip(squares, pairs.sides, strict=True):
            products /= total.sqrt().clamp(min=0.01).cpu().numpy()[nodes]
        return products
