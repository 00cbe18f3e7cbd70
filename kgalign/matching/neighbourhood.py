"""Evidence from where two nodes lie among the matched nodes, whatever the relations."""

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from kgalign.features.bags import counts, presence, scale_rows
from kgalign.features.facts import Facts
from kgalign.graph import Floats
from kgalign.matching.kernels import sampled_product
from kgalign.matching.pairs import Belief, Pairs, Source
from kgalign.matching.views import dot_products

_LABEL_WIDTH = 256


class Neighbourhood(Source):
    """Compares matched neighbours exactly, and the nodes two hops away through random labels."""

    family = "edge"

    def __init__(self, left: Facts, right: Facts, random: np.random.Generator, device: torch.device) -> None:
        self.device = device
        self.adjacency = [
            presence(counts(side.table[:, 0], side.table[:, 2], (side.nodes,) * 2)) for side in (left, right)
        ]
        self.degrees = [np.diff(side.indptr).astype(np.float32) for side in self.adjacency]
        self.weighted = [
            side @ sparse.diags_array(1 / np.log(2 + degree))
            for side, degree in zip(self.adjacency, self.degrees, strict=True)
        ]
        self.steps = [
            scale_rows(side @ sparse.diags_array((1 + degree) ** -0.5), (1 + degree) ** -0.25)
            for side, degree in zip(self.adjacency, self.degrees, strict=True)
        ]
        self.labels = random.standard_normal((left.nodes, _LABEL_WIDTH), np.float32)

    def learn(self, belief: Belief) -> None:
        self.belief = belief
        self.spread = []
        for step, labels in zip(
            self.steps, (self.labels * belief.masses[0][:, None], belief.matrix.T @ self.labels), strict=True
        ):
            echo = (step * step.T).sum(1)[:, None] * labels  # a node's own label, come back
            self.spread.append(
                functional.normalize(torch.from_numpy(step @ (step @ labels) - echo).to(self.device), eps=0.01)
            )

    def compare(self, pairs: Pairs) -> dict[str, Floats]:
        shared = sampled_product(self.weighted[0], self.belief.matrix, self.weighted[1], pairs.pattern)[:, 0]
        squares = self._matched([side.power(2) for side in self.weighted], pairs)
        return {
            "neighbours": shared / (np.sqrt(squares[0] * squares[1]) + 0.02),
            "two hops": dot_products(self.spread[0], self.spread[1], pairs),
        }

    def describe(self, pairs: Pairs) -> dict[str, Floats]:
        shared = sampled_product(self.adjacency[0], self.belief.matrix, self.adjacency[1], pairs.pattern)[:, 0]
        features = {"shared neighbours": np.log1p(shared)}
        matched = self._matched(self.adjacency, pairs)
        for side, nodes, degree, mass in zip(("left", "right"), pairs.sides, self.degrees, matched, strict=True):
            features[f"{side} degree"] = np.log1p(degree[nodes]) / 2
            features[f"{side} unshared neighbours"] = np.log1p(np.maximum(mass - shared, 0))
        features["degree gap"] = np.abs(features["left degree"] - features["right degree"]) * 2
        return features

    def _matched(self, adjacency: list[sparse.csr_array], pairs: Pairs) -> list[Floats]:
        """For each side of each pair, the weight of its matched neighbours."""
        parts = zip(adjacency, self.belief.masses, pairs.sides, self.belief.rivalling(adjacency, pairs), strict=True)
        return [np.maximum((side @ mass)[nodes] - own, 0) for side, mass, nodes, own in parts]
