"""Entities and pairs of an alignment, described for a person."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from kgalign.explain.entities import statements
from kgalign.explain.evidence import Evidence, Weigher
from kgalign.explain.facts import Describer
from kgalign.explain.labels import clipped
from kgalign.explain.lookalikes import lookalikes
from kgalign.explain.search import Search
from kgalign.graph import Ints
from kgalign.known import Pair
from kgalign.review.answers import Standing
from kgalign.scoring.schema import AGAINST, BY_ID

SIDES = ("left", "right")
_NOTICEABLE = 0.5
_SIMILARITIES = ("name", "spelling", "image", "colours", "value overlap", "neighbours", "MEAformer")


@dataclass(frozen=True)
class Entity:
    """`facts` has a few values of each relation; `modality_weights` are MEAformer's, and sum to 1."""

    iri: str
    side: str
    node: int
    name: str
    other_names: list[str]
    facts: dict[str, str]
    modality_weights: dict[str, float]


@dataclass(frozen=True)
class Comparison:
    """Two entities side by side.

    Attributes:
        confidence: None for a pair that was not a candidate, such as a seed.
        status: linked, not linked, seed, doubted seed, same IRI, accepted or rejected.
        modality_similarities: The cosine in each of MEAformer's modalities; None where an entity lacks it.
        similarities: The measures of likeness among `features`, which is all that the scorer saw.
        objections: Those of `features` that count against the pair, in words.
    """

    left: Entity
    right: Entity
    confidence: float | None
    status: str
    modality_similarities: dict[str, float | None]
    similarities: dict[str, float]
    objections: dict[str, float]
    features: dict[str, float]
    facts_for: list[Evidence]
    facts_against: list[Evidence]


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


class Explainer:
    """Confidences are those from before any answer; links are those that stand under the answers."""

    def __init__(self, standing: Standing) -> None:
        scored = standing.scored
        self.graphs = scored.graphs
        self.sides = (
            Describer(scored.left, (each.left for each in scored.correspondences)),
            Describer(scored.right, (each.right for each in scored.correspondences)),
        )
        self.searches = [Search(graph) for graph in self.graphs]
        self.partners = [Partners(len(graph)) for graph in self.graphs]
        self.update(standing)
        self.weigher = Weigher(scored, self.sides, self.partners)

    def update(self, standing: Standing) -> None:
        """Follow further answers, or new confidences, for the same run."""
        self.standing, self.scored = standing, standing.scored
        for side, partners in enumerate(self.partners):
            partners.fill(standing.matched[:, side], standing.matched[:, 1 - side])

    def entity(self, side: int, node: int) -> Entity:
        describer = self.sides[side]
        weights = self.scored.modality_weights[self._row(side, node)].tolist()
        return Entity(
            iri=self.graphs[side].nodes[node],
            side=SIDES[side],
            node=node,
            name=describer.label(node),
            other_names=[clipped(name) for name in describer.names(node)[1:]],
            facts={statement.relation: str(statement) for statement in statements(describer, node)},
            modality_weights=dict(zip(self.scored.modalities, weights, strict=True)),
        )

    def compare(self, left: int, right: int) -> Comparison:
        row = self._candidate(left, right)
        stored = {} if row is None else self.scored.candidates.features
        features = {name: float(values[row]) for name, values in stored.items()}
        facts_for, facts_against = self.weigher.weigh(self.sides[0].facts(left), self.sides[1].facts(right))
        return Comparison(
            left=self.entity(0, left),
            right=self.entity(1, right),
            confidence=self.confidence(left, right),
            status=self.status(left, right),
            modality_similarities=self._cosines(left, right),
            similarities=_similarities(features),
            objections=_objections(features),
            features=features,
            facts_for=facts_for,
            facts_against=facts_against,
        )

    def confidence(self, left: int, right: int) -> float | None:
        row = self._candidate(left, right)
        return None if row is None else float(self.scored.candidates.confidence[row])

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
        return "linked" if self.partner(0, left) == right else "not linked"

    def partner(self, side: int, node: int) -> int | None:
        return self.partners[side].get(node)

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
        """The node's link, then its other candidates, best first, then pairs that were doubted or ruled out."""
        candidates, reviewed = self.scored.candidates, self.standing.reviewed
        rows = np.flatnonzero(candidates.pairs[:, side] == node)
        ranked = candidates.pairs[rows[np.argsort(-candidates.confidence[rows], kind="stable")]]
        pairs = np.concatenate([self.standing.matched, ranked, reviewed.doubted, reviewed.forbidden])
        return list(dict.fromkeys((left, right) for left, right in pairs[pairs[:, side] == node].tolist()))

    def lookalikes(self, side: int, node: int) -> list[Pair]:
        """Pairs with entities that resemble the node, whether or not the run considered them; the likeliest first."""
        others = lookalikes(node, self.sides[side], self.sides[1 - side], self.searches[1 - side], self.partners[side])
        return [pair_of(side, node, other) for other in others]

    def _candidate(self, left: int, right: int) -> int | None:
        pairs = self.scored.candidates.pairs
        start, end = np.searchsorted(pairs[:, 0], [left, left + 1])
        return next((row for row in range(start, end) if pairs[row, 1] == right), None)

    def _cosines(self, left: int, right: int) -> dict[str, float | None]:
        modalities = self.scored.modalities
        if not modalities:
            return {}
        rows = [self._row(0, left), self._row(1, right)]
        blocks = np.asarray(self.scored.embeddings[rows], np.float64).reshape(2, len(modalities), -1)
        blocks /= np.maximum(np.linalg.norm(blocks, axis=2, keepdims=True), 1e-12)
        cosines = (blocks[0] * blocks[1]).sum(1).tolist()
        return {
            name: None if self._lacks(0, left, name) or self._lacks(1, right, name) else cosine
            for name, cosine in zip(modalities, cosines, strict=True)
        }

    def _lacks(self, side: int, node: int, modality: str) -> bool:
        """MEAformer fills a gap with noise. A graph that has no such table at all brought its own vectors."""
        graph = self.graphs[side]
        table = {"image": graph.images, "name": graph.names, "characters": graph.names, "attribute": graph.attributes}
        return len(table.get(modality, ())) > 0 and node not in table[modality][:, 0]

    def _row(self, side: int, node: int) -> int:
        return node + side * len(self.graphs[0])


def pair_of(side: int, node: int, other: int) -> Pair:
    """A node of one side and a node of the other, as left and right."""
    return (other, node) if side else (node, other)


def _similarities(features: dict[str, float]) -> dict[str, float]:
    """A similarity that may be missing comes with a feature that says so, and is left out where it is."""
    named = [name for name in features if name in _SIMILARITIES or f"{name} known" in features] or list(features)
    return {
        name: features[name] for name in named if features.get(f"{name} known", 1) and not features.get(f"no {name}")
    }


def _objections(features: dict[str, float]) -> dict[str, float]:
    """The features that lowered the pair's score, by their labels, the largest first."""
    against = {
        BY_ID[name].label: value
        for name, value in features.items()
        if name in BY_ID and BY_ID[name].direction == AGAINST
    }
    return {
        label: against[label]
        for label in sorted(against, key=against.__getitem__, reverse=True)
        if against[label] >= _NOTICEABLE
    }
