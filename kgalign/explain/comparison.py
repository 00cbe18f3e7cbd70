"""An entity, two side by side, and what a run stored about such a pair."""

from dataclasses import dataclass

import numpy as np

from kgalign.alignment import Alignment
from kgalign.explain.evidence import Evidence
from kgalign.graph import Graph
from kgalign.scoring.schema import AGAINST, BY_ID

SIDES = ("left", "right")
_NOTICEABLE = 0.5
"""A feature that counts against a pair is mentioned from this value, where 1 is a plain yes."""
_IMPLIED_BY = {
    "more words missing": "fewer words missing",
    "more surprising omission": "less surprising omission",
    "numeral missing": "numerals differ",
    "more namesakes": "fewer namesakes",
    "more of a name nowhere": "less of a name nowhere",
    "code of a name missing": "codes of both names missing",
    "greatest gap in years": "least gap in years",
    "worst field": "fields against",
    "other fields against": "fields against",
    "more unshared neighbours": "fewer unshared neighbours",
}
"""Features that tell a person nothing new beside another one."""
_SIMILARITIES = ("name", "spelling", "image", "colours", "value overlap", "neighbours", "MEAformer")


@dataclass(frozen=True)
class Entity:
    """`graph` counts from 1. `facts` has a few values of each relation; MEAformer's `modality_weights` sum to 1."""

    iri: str
    graph: int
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
        status: linked or in one cluster, not linked, seed, doubted seed, same IRI, accepted or rejected.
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


class ScoredPair:
    """A left and a right node of an alignment, which may or may not be among its candidates."""

    def __init__(self, alignment: Alignment, left: int, right: int) -> None:
        self.alignment, self.nodes, pairs = alignment, (left, right), alignment.candidates.pairs
        start, end = np.searchsorted(pairs[:, 0], [left, left + 1])
        self._row = next((row for row in range(start, end) if pairs[row, 1] == right), None)

    def confidence(self) -> float | None:
        return None if self._row is None else float(self.alignment.candidates.confidence[self._row])

    def features(self) -> dict[str, float]:
        stored = {} if self._row is None else self.alignment.candidates.features
        return {name: float(values[self._row]) for name, values in stored.items()}

    def cosines(self) -> dict[str, float | None]:
        alignment, modalities = self.alignment, self.alignment.modalities
        if not modalities:
            return {}
        rows = [_row(alignment, side, node) for side, node in enumerate(self.nodes)]
        blocks = np.asarray(alignment.embeddings[rows], np.float64).reshape(2, len(modalities), -1)
        blocks /= np.maximum(np.linalg.norm(blocks, axis=2, keepdims=True), 1e-12)
        cosines, ends = (blocks[0] * blocks[1]).sum(1).tolist(), list(zip(alignment.graphs, self.nodes, strict=True))
        return {
            name: None if any(_lacks(graph, node, name) for graph, node in ends) else cosine
            for name, cosine in zip(modalities, cosines, strict=True)
        }


def modality_weights(alignment: Alignment, side: int, node: int) -> dict[str, float]:
    weights = alignment.modality_weights[_row(alignment, side, node)].tolist()
    return dict(zip(alignment.modalities, weights, strict=True))


def _row(alignment: Alignment, side: int, node: int) -> int:
    return node + side * len(alignment.left)


def _lacks(graph: Graph, node: int, modality: str) -> bool:
    """MEAformer fills a gap with noise. A graph that has no such table at all brought its own vectors."""
    table = {"image": graph.images, "name": graph.names, "characters": graph.names, "attribute": graph.attributes}
    return len(table.get(modality, ())) > 0 and node not in table[modality][:, 0]


def similarities(features: dict[str, float]) -> dict[str, float]:
    """A similarity that may be missing comes with a feature that says so, and is left out where it is."""
    named = [name for name in features if name in _SIMILARITIES or f"{name} known" in features] or list(features)
    return {
        name: features[name] for name in named if features.get(f"{name} known", 1) and not features.get(f"no {name}")
    }


def objections(features: dict[str, float]) -> dict[str, float]:
    """The features that lowered the pair's score, by their labels, the largest first."""
    noticeable = {
        name: value
        for name, value in features.items()
        if name in BY_ID and BY_ID[name].direction == AGAINST and value >= _NOTICEABLE
    }
    telling = [name for name in noticeable if _IMPLIED_BY.get(name) not in noticeable]
    return {BY_ID[name].label: noticeable[name] for name in sorted(telling, key=lambda name: -noticeable[name])}
