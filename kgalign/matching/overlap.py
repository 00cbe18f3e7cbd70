"""How far the graphs overlap, which decides how much evidence a link needs.

The share of nodes that have a partner is estimated for each class, since a source may have every country of the other
and none of its organisations. Only nodes that could have been matched by now have a say.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from kgalign.features.bags import neighbours
from kgalign.graph import Graph, Ints, Mask
from kgalign.matching.assignment import Doubles
from kgalign.matching.pairs import Belief, Named, Pairs, Source
from kgalign.matching.views import View

ASSUMED_SHARE = 0.8
_PRIOR_NODES = 10
_TELLING_NEIGHBOURS = 3


class Overlap(Source):
    """`shares` holds each graph's estimate; it stays at ASSUMED_SHARE until `estimate` is called."""

    family = "overlap"

    def __init__(self, graphs: tuple[Graph, Graph], views: Sequence[View]) -> None:
        self.adjacency = [neighbours(graph) for graph in graphs]
        self.classes = [_main_classes(graph) for graph in graphs]
        self.visible = [
            np.any([np.zeros(len(graph), bool), *(view.present[side] for view in views)], 0)
            for side, graph in enumerate(graphs)
        ]
        self.shares = [ASSUMED_SHARE, ASSUMED_SHARE]
        self.odds = [_odds_against(np.full(len(graph), ASSUMED_SHARE)) for graph in graphs]

    def estimate(self, belief: Belief, open_nodes: tuple[Mask, Mask], held_out: Ints) -> None:
        """From how surely the nodes that were not given a partner have found one.

        Held-out seeds all have a partner, so they show how much of the truth the belief misses.
        """
        for side, (mass, classes) in enumerate(zip(belief.masses, self.classes, strict=True)):
            reached = self.adjacency[side] @ mass - mass >= _TELLING_NEIGHBOURS
            voters = open_nodes[side] & (self.visible[side] | reached)
            seeds = held_out[voters[held_out[:, side]], side]
            mass = mass * (len(seeds) + _PRIOR_NODES) / (mass[seeds].sum() + _PRIOR_NODES)
            share = (mass @ voters + _PRIOR_NODES * ASSUMED_SHARE) / (voters.sum() + _PRIOR_NODES)
            by_class = (np.bincount(classes, mass * voters) + _PRIOR_NODES * share) / (
                np.bincount(classes, voters) + _PRIOR_NODES
            )
            self.shares[side], self.odds[side] = min(share, 1), _odds_against(by_class[classes])

    def unmatched(self, pairs: Ints) -> Doubles:
        """(pairs, 2) for each end, the odds that a node like it has no partner."""
        odds = np.stack([self.odds[side][pairs[:, side]] for side in (0, 1)], 1)
        # Taking a partner away leaves traces of it that make its twins look worse than real ones. That matters as far
        # as twins are free, which takes unmatched nodes on both sides.
        raised: Doubles = odds * np.clip(odds.min(1, keepdims=True) ** 0.7, 1, 3.5)
        return raised

    def features(self, pairs: Pairs) -> tuple[Named, Named]:
        """How much likelier a node's class is to go without a partner than its graph."""
        return {}, {
            f"{name} class unmatched": np.log(odds / _odds_against(share), dtype=np.float32)[nodes]
            for name, odds, nodes, share in zip(("left", "right"), self.odds, pairs.sides, self.shares, strict=True)
        }


def _odds_against(share: ArrayLike) -> Doubles:
    odds: Doubles = 1 / np.clip(share, 0.03, 0.95) - 1
    return odds


def _main_classes(graph: Graph) -> Ints:
    """For each node, 1 + its rarest class, or 0."""
    nodes, classes = graph.types.T
    order = np.argsort(-np.bincount(classes)[classes], kind="stable")
    main = np.zeros(len(graph), np.int64)
    main[nodes[order]] = classes[order] + 1
    return main
