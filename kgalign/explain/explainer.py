"""Entities and pairs of a run, described for a person."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from kgalign.alignment import Alignment
from kgalign.explain.evidence import Evidence, Weigher
from kgalign.explain.facts import NAME, Describer, clipped, path_label
from kgalign.graph import Ints

Pair = tuple[int, int]
SIDES = ("left", "right")
_SIMILARITIES = ("name", "spelling", "image", "colours", "value overlap", "neighbours", "MEAformer")
_LISTED = 5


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
        confidence: As the run gave it; None for a pair that was not a candidate, such as a seed.
        status: linked, not linked, seed, doubted seed, same IRI, accepted or rejected.
        modality_similarities: The cosine in each of MEAformer's modalities; None where an entity lacks it.
        similarities: The measures of likeness among `features`, which is all that the scorer saw.
    """

    left: Entity
    right: Entity
    confidence: float | None
    status: str
    modality_similarities: dict[str, float | None]
    similarities: dict[str, float]
    features: dict[str, float]
    facts_for: list[Evidence]
    facts_against: list[Evidence]


class Explainer:
    """Confidences are those of the run as `proposed`; links are those of the run as `reviewed`."""

    def __init__(self, proposed: Alignment, reviewed: Alignment, accepted: Collection[Pair]) -> None:
        self.proposed, self.reviewed, self.accepted = proposed, reviewed, accepted
        self.graphs = proposed.graphs
        self.sides = (
            Describer(proposed.left, (each.left for each in proposed.correspondences)),
            Describer(proposed.right, (each.right for each in proposed.correspondences)),
        )
        links = np.concatenate([reviewed.seeds, reviewed.anchors, reviewed.candidates.pairs[reviewed.chosen()]])
        self.partners = [dict(links.tolist()), dict(links[:, ::-1].tolist())]
        self.weigher = Weigher(proposed, self.sides, self.partners)

    def entity(self, side: int, node: int) -> Entity:
        describer, values = self.sides[side], dict[str, list[str]]()
        counts: dict[str, int] = {}
        for fact in sorted(describer.facts(node), key=lambda fact: (fact.path[0].startswith("^"), len(fact.path))):
            if fact.kind != NAME or len(fact.path) > 1:
                label = path_label(fact.path)
                counts[label] = counts.get(label, 0) + 1
                if counts[label] <= _LISTED:
                    values.setdefault(label, []).append(clipped(describer.text(fact)))
        weights = self.proposed.modality_weights[self._row(side, node)].tolist()
        return Entity(
            iri=self.graphs[side].nodes[node],
            side=SIDES[side],
            node=node,
            name=describer.label(node),
            other_names=[clipped(name) for name in describer.names(node)[1:]],
            facts={label: "; ".join(texts) + _more(counts[label] - _LISTED) for label, texts in values.items()},
            modality_weights=dict(zip(self.proposed.modalities, weights, strict=True)),
        )

    def compare(self, left: int, right: int) -> Comparison:
        candidates = self.proposed.candidates
        rows = _rows(candidates.pairs, (left, right))
        features = {name: float(values[row]) for row in rows for name, values in candidates.features.items()}
        facts_for, facts_against = self.weigher.weigh(self.sides[0].facts(left), self.sides[1].facts(right))
        return Comparison(
            left=self.entity(0, left),
            right=self.entity(1, right),
            confidence=self.confidence(left, right),
            status=self.status(left, right),
            modality_similarities=self._cosines(left, right),
            similarities=_similarities(features),
            features=features,
            facts_for=facts_for,
            facts_against=facts_against,
        )

    def confidence(self, left: int, right: int) -> float | None:
        candidates = self.proposed.candidates
        return next((float(candidates.confidence[row]) for row in _rows(candidates.pairs, (left, right))), None)

    def status(self, left: int, right: int) -> str:
        reviewed, pair = self.reviewed, (left, right)
        if pair in self.accepted:
            return "accepted"
        tables = {
            "rejected": reviewed.forbidden,
            "doubted seed": reviewed.doubted,
            "seed": reviewed.seeds,
            "same IRI": reviewed.anchors,
        }
        linked = "linked" if self.partner(0, left) == right else "not linked"
        return next((status for status, table in tables.items() if _rows(table, pair)), linked)

    def partner(self, side: int, node: int) -> int | None:
        return self.partners[side].get(node)

    def pairs_of(self, side: int, node: int) -> list[Pair]:
        """The node's link, then its other candidates, best first, then pairs that were ruled out before the run."""
        candidates, partner = self.proposed.candidates, self.partner(side, node)
        rows = np.flatnonzero(candidates.pairs[:, side] == node)
        ranked = candidates.pairs[rows[np.argsort(-candidates.confidence[rows], kind="stable")], 1 - side].tolist()
        forbidden = self.reviewed.forbidden
        others = [
            *([] if partner is None else [partner]),
            *ranked,
            *forbidden[forbidden[:, side] == node, 1 - side].tolist(),
        ]
        return [(other, node) if side else (node, other) for other in dict.fromkeys(others)]

    def _cosines(self, left: int, right: int) -> dict[str, float | None]:
        modalities = self.proposed.modalities
        if not modalities:
            return {}
        rows = [self._row(0, left), self._row(1, right)]
        blocks = np.asarray(self.proposed.embeddings[rows], np.float64).reshape(2, len(modalities), -1)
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


def _similarities(features: dict[str, float]) -> dict[str, float]:
    """A similarity that may be missing comes with a feature that says so, and is left out where it is."""
    named = [name for name in features if name in _SIMILARITIES or f"no {name}" in features] or list(features)
    return {name: features[name] for name in named if not features.get(f"no {name}")}


def _rows(table: Ints, pair: Pair) -> list[int]:
    rows: list[int] = np.flatnonzero((table[:, 0] == pair[0]) & (table[:, 1] == pair[1])).tolist()
    return rows


def _more(count: int) -> str:
    return f"; and {count:,} more" if count > 0 else ""
