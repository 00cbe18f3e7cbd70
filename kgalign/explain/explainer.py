"""Entities and pairs of a run on two graphs, described for a person."""

from collections.abc import Iterator, Mapping

import numpy as np

from kgalign.explain.base import BaseExplainer, pair_of
from kgalign.explain.comparison import ScoredPair, modality_weights
from kgalign.explain.evidence import FactComparer, Neighbours
from kgalign.explain.lookalikes import lookalikes
from kgalign.graph import Ints
from kgalign.known import Pair
from kgalign.review.answers import Standing


class Partners(Mapping[int, int]):
    """The node that each node of one graph is matched with. Unlike a dict, it is quick to fill after every answer."""

    def __init__(self, size: int) -> None:
        self._partners = np.full(size, -1)

    def fill(self, nodes: Ints, partners: Ints) -> None:
        self._partners[:] = -1
        self._partners[nodes] = partners

    def __getitem__(self, node: int) -> int:
        if (partner := int(self._partners[node])) < 0:
            raise KeyError(node)
        return partner

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self._partners >= 0).tolist())

    def __len__(self) -> int:
        return int((self._partners >= 0).sum())


class Explainer(BaseExplainer):
    """Confidences are those from before any answer; links are those that stand under the answers."""

    def __init__(self, standing: Standing) -> None:
        scored = standing.scored
        paths = [each.left for each in scored.correspondences], [each.right for each in scored.correspondences]
        super().__init__(scored.graphs, paths)
        self.partners = [Partners(len(graph)) for graph in self.graphs]
        self.update(standing)
        neighbours = Neighbours(self._identity, lambda side, node: node in self.partners[side])
        self._comparer = FactComparer(self.describers, scored.correspondences, scored.settings.without, neighbours)

    def update(self, standing: Standing) -> None:
        """Follow further answers, or new confidences, for the same run."""
        self.standing, self.scored = standing, standing.scored
        for side, partners in enumerate(self.partners):
            partners.fill(standing.matched[:, side], standing.matched[:, 1 - side])

    def locate(self, side: int, node: int) -> tuple[int, int]:
        return side, node

    def address(self, graph: int, node: int) -> tuple[int, int]:
        return graph, node

    def size(self, side: int) -> int:
        return len(self.graphs[side])

    def status(self, left: int, right: int) -> str:
        reviewed = self.standing.reviewed
        tables = {
            "accepted": self.standing.answers.accepted,
            "rejected": reviewed.forbidden,
            "doubted seed": reviewed.doubted,
            "seed": reviewed.seeds,
            "same IRI": reviewed.anchors,
        }
        for status, table in tables.items():
            if right in table[table[:, 0] == left, 1]:
                return status
        return "linked" if self.are_one(left, right) else "not linked"

    def partner(self, side: int, node: int) -> int | None:
        return self.partners[side].get(node)

    def are_one(self, left: int, right: int) -> bool:
        return self.partner(0, left) == right

    def displaced(self, left: int, right: int) -> list[Pair]:
        """The links that would go if this pair were accepted."""
        reviewed, links = self.standing.reviewed, []
        for side, node in enumerate((left, right)):
            duplicates = reviewed.duplicates[side]
            stand_ins = duplicates[duplicates[:, 0] == node, 1].tolist() if reviewed.settings.many else []
            for holder in (node, *stand_ins):
                partner = self.partner(side, holder)
                if partner is not None and partner != (right, left)[side]:
                    links.append(pair_of(side, holder, partner))
        return [link for link in links if self.status(*link) != "same IRI"]

    def pairs_of(self, side: int, node: int) -> list[Pair]:
        candidates, reviewed = self.scored.candidates, self.standing.reviewed
        rows = np.flatnonzero(candidates.pairs[:, side] == node)
        ranked = candidates.pairs[rows[np.argsort(-candidates.confidence[rows], kind="stable")]]
        pairs = np.concatenate([self.standing.matched, ranked, reviewed.doubted, reviewed.forbidden])
        return list(dict.fromkeys((left, right) for left, right in pairs[pairs[:, side] == node].tolist()))

    def lookalikes(self, side: int, node: int) -> list[Pair]:
        own, other = self.describers[side], self.describers[1 - side]
        others = lookalikes(node, own, other, self.searches[1 - side], self.partners[side])
        return [pair_of(side, node, other) for other in others]

    def find_partners(self, side: int, node: int, query: str, count: int) -> list[int]:
        return self.searches[1 - side].find(query, count)

    def _modality_weights(self, graph: int, node: int) -> dict[str, float]:
        return modality_weights(self.scored, graph, node)

    def _scored_pair(self, left: int, right: int) -> ScoredPair:
        return ScoredPair(self.scored, left, right)

    def _fact_comparer(self, left_graph: int, right_graph: int) -> FactComparer:
        return self._comparer

    def _identity(self, side: int, node: int) -> int | None:
        return node if side else self.partner(0, node)
