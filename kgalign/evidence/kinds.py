"""Evidence from what kind of thing each node is, and from which kinds the likely pairs join."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kgalign.compare.identifiers import squashed
from kgalign.evidence.belief import Belief
from kgalign.evidence.source import Described, Static
from kgalign.evidence.values import local_name
from kgalign.evidence.views import shared
from kgalign.graph import Graph, Ints
from kgalign.numerics.matrices import counts, presence, word_bags
from kgalign.numerics.pairs import Pairs
from kgalign.numerics.rows import first_rows

_LEAST_MEMBERS = 5
"""Nothing can be learned about a smaller class, so its members go by another of their classes if they have one."""
_PRIOR_PAIRS = 1.0
"""Imagined for each two kinds, so that one link does not show that they go together."""


def kinds_of(graph: Graph) -> Ints:
    """A number for each node's kind: its rarest class or, without one, its namespace and its commonest predicate."""
    nodes, classes = graph.types.T
    members = np.bincount(classes, minlength=1)[classes]
    typed = _first_by(nodes, classes, np.where(members < _LEAST_MEMBERS, len(graph) + 1, members), len(graph))
    outgoing, incoming = np.r_[graph.edges[:, :2], graph.attributes[:, :2]], graph.edges[:, [2, 1]]
    uses = np.r_[outgoing, incoming + np.array([0, len(graph.predicates)])]
    rank = -np.bincount(uses[:, 1], minlength=1)[uses[:, 1]] + len(uses) * (np.arange(len(uses)) >= len(outgoing))
    predicates = _first_by(uses[:, 0], uses[:, 1], rank, len(graph))
    numbers: dict[str, int] = {}
    namespaces = np.array([numbers.setdefault(_namespace(iri), len(numbers)) for iri in graph.nodes])
    namespaces[np.bincount(namespaces)[namespaces] < _LEAST_MEMBERS] = len(numbers)
    untyped = len(graph) + namespaces * (2 * len(graph.predicates) + 1) + predicates + 1
    return np.unique(np.where(typed >= 0, typed, untyped), return_inverse=True)[1]


def _first_by(nodes: Ints, things: Ints, rank: Ints, count: int) -> Ints:
    """For each node its thing of the lowest rank, or -1."""
    order = np.lexsort([things, rank])
    best, first = np.full(count, -1), order[first_rows(nodes[order])]
    best[nodes[first]] = things[first]
    return best


@dataclass(frozen=True)
class Kinds:
    kinds: tuple[Ints, Ints]

    def fit(self, belief: Belief) -> "KindEvidence":
        entries = belief.matrix.tocoo()
        left, right = (kinds[nodes] for kinds, nodes in zip(self.kinds, entries.coords, strict=True))
        shape = int(self.kinds[0].max()) + 1, int(self.kinds[1].max()) + 1
        return KindEvidence(self.kinds, counts(left, right, shape, entries.data), belief)


@dataclass(frozen=True)
class KindEvidence:
    """`joined` is the belief that lies on each pair of kinds."""

    kinds: tuple[Ints, Ints]
    joined: csr_array
    belief: Belief

    def propose(self) -> None:
        return None

    def describe(self, pairs: Pairs) -> Described:
        left, right = (kinds[nodes] for kinds, nodes in zip(self.kinds, pairs.sides, strict=True))
        own = pairs.sample(self.belief.matrix)
        together = np.maximum(Pairs(left, right, self.joined.shape).sample(self.joined) - own, 0)
        totals = [
            np.maximum(self.joined.sum(1 - side)[kinds] - self.belief.masses[side][pairs.sides[side]], together)
            for side, kinds in enumerate((left, right))
        ]
        by_chance = totals[0] * totals[1] / max(self.joined.sum(), 1)
        fewer = np.minimum(*totals)
        return {
            "kinds go together": np.log((together + _PRIOR_PAIRS) / (by_chance + _PRIOR_PAIRS)).clip(-4, 2) / 2,
            "kinds go with others": (fewer - together) / (fewer + 3 * _PRIOR_PAIRS),
        }


class Classes(Static):
    """Classes that the graphs name alike. They clash if each end lacks a class that its graph could have given it.

    An untyped entity is in the class that its namespace names, as in /person/17, if its graph has several such.
    """

    def __init__(self, graphs: tuple[Graph, Graph]) -> None:
        super().__init__()
        classes = [_class_iris(graph) for graph in graphs]
        self.names = _bags(classes, lambda iri: squashed(local_name(iri.rstrip("/#"))))
        self.vocabularies = _bags(classes, lambda iri: _namespace(iri) if local_name(iri) else iri)
        self.known_elsewhere = [self.names[side] @ self.names[1 - side].sum(0) > 0 for side in (0, 1)]

    def compare(self, pairs: Pairs) -> Described:
        same = shared(self.names, pairs) > 0
        comparable = self.known_elsewhere[0][pairs.left] & self.known_elsewhere[1][pairs.right]
        return {"same class": same, "classes clash": ~same & (comparable | (shared(self.vocabularies, pairs) > 0))}


def _namespace(iri: str) -> str:
    return iri.removesuffix(local_name(iri))


def _class_iris(graph: Graph) -> tuple[csr_array, list[str]]:
    """(nodes, classes) which node has which, and the classes."""
    classes: list[list[str]] = [[] for _ in graph.nodes]
    for node, kind in graph.types.tolist():
        classes[node].append(graph.nodes[kind])
    untyped = {
        node: _namespace(graph.nodes[node]) for node in np.flatnonzero(graph.linkable).tolist() if not classes[node]
    }
    large = {space for space, members in Counter(untyped.values()).items() if members >= _LEAST_MEMBERS}
    for node, space in untyped.items():
        if len(large) > 1 and space in large:
            classes[node].append(space)
    return word_bags(classes)


def _bags(classes: list[tuple[csr_array, list[str]]], key_of: Callable[[str], str]) -> list[csr_array]:
    """For each graph, (nodes, keys) the keys of each node's classes."""
    keys, _ = word_bags([[key_of(iri)] for _, iris in classes for iri in iris])
    (left, iris), (right, _) = classes
    return [presence(left @ keys[: len(iris)]), presence(right @ keys[len(iris) :])]
