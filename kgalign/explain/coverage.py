"""What was linked and what was left over, by kind of entity."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from kgalign.explain.explainer import Explainer
from kgalign.graph import Ints


class KindCount(NamedTuple):
    """Of the `entities` of one kind, `linked` have a link and `shared` have the same IRI in both graphs."""

    kind: str
    entities: int
    linked: int
    shared: int

    @property
    def left_over(self) -> int:
        return self.entities - self.linked - self.shared


class KindPair(NamedTuple):
    left: str
    right: str
    links: int


def kind_counts(explainer: Explainer, links: Ints, side: int) -> list[KindCount]:
    """One graph's entities, the commonest kind first. Each entity is counted once."""
    graph, kinds = explainer.graphs[side], explainer.describers[side].kinds
    linked = np.bincount(links[:, side], minlength=len(graph)) > 0
    entities = graph.linkable | linked
    shared = (np.bincount(explainer.scored.anchors[:, side], minlength=len(graph)) > 0) & entities & ~linked
    columns = (np.bincount(kinds.numbers[nodes], minlength=len(kinds.labels)) for nodes in (entities, linked, shared))
    counts = map(KindCount, kinds.labels, *(column.tolist() for column in columns))
    return sorted((count for count in counts if count.entities), key=lambda count: -count.entities)


def kind_pairs(explainer: Explainer, links: Ints) -> list[KindPair]:
    """Which kinds were linked to which, the commonest first."""
    left, right = (side.kinds for side in explainer.describers)
    counts = Counter(zip(left.numbers[links[:, 0]].tolist(), right.numbers[links[:, 1]].tolist(), strict=True))
    return [KindPair(left.labels[first], right.labels[second], size) for (first, second), size in counts.most_common()]
