"""The nodes of several graphs under one numbering: the first graph's, then the second's, and so on."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product

import numpy as np

from kgalign.graph import Graph, Ints, Mask
from kgalign.known import IriPair

GraphPair = tuple[int, int]
"""The positions of an alignment's left and right graph."""


def pair_name(graphs: GraphPair) -> str:
    return f"kg{min(graphs) + 1} and kg{max(graphs) + 1}"


class Numbering:
    """`starts` has the number of each graph's first node."""

    def __init__(self, graphs: Sequence[Graph]) -> None:
        self.graphs = tuple(graphs)
        self.starts: Ints = np.cumsum([0, *map(len, self.graphs[:-1])])

    def __len__(self) -> int:
        return sum(map(len, self.graphs))

    @cached_property
    def iris(self) -> list[str]:
        return [iri for graph in self.graphs for iri in graph.nodes]

    @cached_property
    def linkable(self) -> Mask:
        return np.concatenate([graph.linkable for graph in self.graphs])

    @cached_property
    def graph_of(self) -> Ints:
        """(nodes,) the position of each node's graph."""
        return np.repeat(np.arange(len(self.graphs)), list(map(len, self.graphs)))

    @cached_property
    def first_with_iri(self) -> Ints:
        """(nodes,) the lowest node that has the same IRI."""
        first: dict[str, int] = {}
        return np.array([first.setdefault(iri, node) for node, iri in enumerate(self.iris)], np.int64)

    @cached_property
    def different(self) -> Ints:
        """(n, 2) the pairs that any of the graphs states to be different."""
        return self.pairs(pair for graph in self.graphs for pair in graph.different_from)

    def locate(self, node: int) -> tuple[int, int]:
        """The position of a node's graph, and its number in that graph."""
        graph = int(self.graph_of[node])
        return graph, node - int(self.starts[graph])

    def across(self, graphs: GraphPair, pairs: Ints) -> Ints:
        """An alignment's (n, 2) left and right nodes, in this numbering."""
        return pairs + self.starts[list(graphs)]

    def nodes(self, iri: str) -> list[int]:
        """One node for each graph that has the IRI."""
        placed = zip(self.graphs, self.starts.tolist(), strict=True)
        return [start + graph.index[iri] for graph, start in placed if iri in graph.index]

    def pairs(self, named: Iterable[IriPair]) -> Ints:
        """(n, 2) the nodes of those pairs that are known, in the same order, each with its lower node first."""
        found = (ends for pair in named for ends in product(self.nodes(pair[0]), self.nodes(pair[1])))
        distinct = dict.fromkeys((min(ends), max(ends)) for ends in found if ends[0] != ends[1])
        return np.array(list(distinct), np.int64).reshape(-1, 2)

    def unknown(self, named: Iterable[IriPair]) -> list[IriPair]:
        """The pairs that name something which no graph has."""
        return [pair for pair in named if not (self.nodes(pair[0]) and self.nodes(pair[1]))]

    def named(self, pairs: Ints) -> list[IriPair]:
        return [(self.iris[first], self.iris[second]) for first, second in pairs.tolist()]
