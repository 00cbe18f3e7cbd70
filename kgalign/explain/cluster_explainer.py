"""Entities and pairs of a run that gives clusters, described for a person."""

from collections.abc import Iterable
from itertools import chain, zip_longest

import numpy as np

from kgalign.alignment import Correspondence
from kgalign.clusters.numbering import GraphPair
from kgalign.explain.base import BaseExplainer, pair_of
from kgalign.explain.comparison import ScoredPair, modality_weights
from kgalign.explain.evidence import FactComparer, Neighbours
from kgalign.explain.lookalikes import lookalikes
from kgalign.graph import Ints
from kgalign.known import Pair
from kgalign.review.cluster_standing import ClusterStanding


class ClusterExplainer(BaseExplainer):
    """A pair may be given either way round. Its evidence comes from the run on its two graphs."""

    def __init__(self, standing: ClusterStanding) -> None:
        self.numbering, self._alignments = standing.scored.numbering, standing.scored.alignments
        self._comparers: dict[GraphPair, FactComparer] = {}
        graphs = range(len(self.numbering.graphs))
        paths = ([each.left for other in graphs for each in self._correspondences(own, other)] for own in graphs)
        super().__init__(self.numbering.graphs, paths)
        self.update(standing)

    def update(self, standing: ClusterStanding) -> None:
        """Follow further answers for the same run."""
        self.standing, self.reviewed = standing, standing.reviewed
        self._sizes = np.bincount(self.reviewed.partition.labels)

    def locate(self, side: int, node: int) -> tuple[int, int]:
        return self.numbering.locate(node)

    def address(self, graph: int, node: int) -> tuple[int, int]:
        return 0, node + int(self.numbering.starts[graph])

    def size(self, side: int) -> int:
        return len(self.numbering)

    def status(self, left: int, right: int) -> str:
        reviewed, same_iri = self.reviewed, self.iri(0, left) == self.iri(1, right)
        if not self.are_one(left, right):
            return "rejected" if right in _beside(left, reviewed.rules.apart) else "not linked"
        tables = {
            "accepted": self.standing.answers.accepted,
            "doubted seed": reviewed.doubted,
            "same IRI" if same_iri else "seed": reviewed.rules.together,
        }
        return next((status for status, table in tables.items() if right in _beside(left, table)), "in one cluster")

    def are_one(self, left: int, right: int) -> bool:
        labels = self.reviewed.partition.labels
        return bool(labels[left] == labels[right])

    def fellows(self, node: int) -> list[int]:
        """The other members of the node's cluster."""
        return [other for other in self.reviewed.fellows(node).tolist() if self.iri(0, other) != self.iri(0, node)]

    def partner(self, side: int, node: int) -> int | None:
        return next(iter(self.fellows(node)), None)

    def pairs_of(self, side: int, node: int) -> list[Pair]:
        reviewed = self.reviewed
        ranked, settled = _beside(node, reviewed.pairs), _beside(node, np.r_[reviewed.doubted, reviewed.rules.apart])
        others = dict.fromkeys([*ranked, *self.fellows(node), *settled])
        return [pair_of(side, node, other) for other in sorted(others, key=lambda it: not self.are_one(node, it))]

    def lookalikes(self, side: int, node: int) -> list[Pair]:
        own, local = self.numbering.locate(node)
        graphs = [graph for graph in range(len(self.graphs)) if graph != own] or [own]
        describers, searches = self.describers, self.searches
        found = {graph: lookalikes(local, describers[own], describers[graph], searches[graph], {}) for graph in graphs}
        return [pair_of(side, node, other) for other in self._in_turn(found.items(), node)]

    def find_partners(self, side: int, node: int, query: str, count: int) -> list[int]:
        return self._in_turn(enumerate(search.find(query, count + 1) for search in self.searches), node)[:count]

    def _in_turn(self, found: Iterable[tuple[int, list[int]]], but: int) -> list[int]:
        """Each graph's first find, then each one's second, and so on."""
        columns = ([self.address(graph, node)[1] for node in nodes] for graph, nodes in found)
        return [node for node in chain.from_iterable(zip_longest(*columns, fillvalue=but)) if node != but]

    def _modality_weights(self, graph: int, node: int) -> dict[str, float]:
        """The mean over the runs that its graph was in."""
        runs = [(each, ends.index(graph)) for ends, each in self._alignments.items() if graph in ends]
        weights = [modality_weights(each, side, node) for each, side in runs if each.modalities]
        return {name: sum(each.get(name, 0) for each in weights) / len(weights) for name in chain(*weights)}

    def _scored_pair(self, left: int, right: int) -> ScoredPair | None:
        ends = self.numbering.locate(left), self.numbering.locate(right)
        ways = [
            ScoredPair(self._alignments[graph, other_graph], node, other)
            for (graph, node), (other_graph, other) in (ends, ends[::-1])
            if (graph, other_graph) in self._alignments
        ]
        return max(ways, key=lambda scored: scored.confidence() or -1, default=None)

    def _fact_comparer(self, left_graph: int, right_graph: int) -> FactComparer:
        graphs = left_graph, right_graph

        def label(side: int, node: int) -> int:
            return int(self.reviewed.partition.labels[self.address(graphs[side], node)[1]])

        if graphs not in self._comparers:
            neighbours = Neighbours(label, lambda side, node: bool(self._sizes[label(side, node)] > 1))
            sides, without = [self.describers[graph] for graph in graphs], self.reviewed.settings.without
            self._comparers[graphs] = FactComparer(sides, self._correspondences(*graphs), without, neighbours)
        return self._comparers[graphs]

    def _correspondences(self, left: int, right: int) -> list[Correspondence]:
        if (left, right) in self._alignments:
            return list(self._alignments[left, right].correspondences)
        found = self._alignments[right, left].correspondences if (right, left) in self._alignments else ()
        return [each._replace(left=each.right, right=each.left) for each in found]


def _beside(node: int, pairs: Ints) -> list[int]:
    """The other ends of the pairs that have the node, in order."""
    ends: list[int] = (pairs[(pairs[:, 0] == node) | (pairs[:, 1] == node)].sum(1) - node).tolist()
    return ends
