"""What a graph says about one node, in words."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from kgalign.evidence.paths import LIFTED_HOPS, NAME_IN_IRI, Path
from kgalign.explain.kinds import Kinds
from kgalign.explain.labels import SHORT_TEXT, clipped, local_name
from kgalign.graph import FROM_IRI, Graph, Ints

VALUE, NAME, TYPE, EDGE = "value", "name", "type", "edge"
_MAX_FACTS = 5000
"""More than anyone reads, and few enough for a hub's page to come at once."""
_NEAR_HOPS, _NEAR_BRANCHES, _NEAR_VISITS = 3, 6, 40
"""A name three edges away still says what an event is of. The other two bound the search at a hub."""
_SHORT_ID = 14
"""The length of an id that a person can still read. A UUID is longer."""


class Fact(NamedTuple):
    """`item` is a literal for a value or a name, and a node for a type or an edge."""

    kind: str
    path: Path
    item: int


class Describer:
    """Reads facts as the method does: what blank nodes say, and the nodes along `paths`, counts for their owner."""

    def __init__(self, graph: Graph, paths: Iterable[Path]) -> None:
        self.graph, self.kinds = graph, Kinds(graph)
        self.named = np.bincount(graph.names[:, 0], minlength=len(graph)) > 0
        self._through = {path[:length] for path in paths for length in range(1, len(path))}
        self._tables = {VALUE: graph.attributes, NAME: graph.names, TYPE: graph.types, EDGE: graph.edges}
        self._owners = {kind: np.ascontiguousarray(table[:, 0]) for kind, table in self._tables.items()}
        self._by_object = np.argsort(graph.edges[:, 2], kind="stable")
        self._objects = graph.edges[self._by_object, 2]

    def facts(self, node: int) -> list[Fact]:
        """A hub's facts are cut off at a few thousand in each direction."""
        outward, inward = self._outward(node, (), (node,)), self._inward(node, (), (node,))
        return list(dict.fromkeys([*islice(outward, _MAX_FACTS), *islice(inward, _MAX_FACTS)]))

    def values(self, node: int) -> list[Fact]:
        """The `facts` that are values."""
        return [fact for fact in islice(self._outward(node, (), (node,)), _MAX_FACTS) if fact.kind == VALUE]

    def names(self, node: int) -> list[str]:
        return list(dict.fromkeys(self.graph.literals[name].text for _, _, name in self._rows(NAME, node)))

    def label(self, node: int) -> str:
        """The node's best name. One without is called by its kind, and by the nearest neighbour that has a name."""
        if self.named[node]:
            return clipped(self.graph.literals[self._rows(NAME, node)[0][2]].text)
        ending = local_name(self.graph.nodes[node])
        kind, near = self.kinds.of(node), self.named_neighbours(node, 1)
        if near and 0 < len(ending) <= _SHORT_ID:
            return f"{kind or 'Entity'} {ending} near {clipped(self.label(near[0]), SHORT_TEXT)}"
        if near:
            return f"{kind or 'Entity'} near {clipped(self.label(near[0]), SHORT_TEXT)}"
        return f"{kind} {clipped(ending, _SHORT_ID)}" if kind else clipped(ending)

    def text(self, fact: Fact) -> str:
        if fact.kind in (VALUE, NAME):
            return self.graph.literals[fact.item].text
        if fact.kind == TYPE and not self.named[fact.item]:
            return clipped(local_name(self.graph.nodes[fact.item]))
        return self.label(fact.item)

    def commonness(self, fact: Fact) -> int:
        """How many facts of the graph have this value or neighbour."""
        return int(self._uses[fact.kind in (TYPE, EDGE)][fact.item])

    def neighbours(self, node: int, limit: int = _MAX_FACTS) -> Ints:
        """The nodes that are one edge away, at most `limit` in each direction."""
        start, end = np.searchsorted(self._owners[EDGE], [node, node + 1])
        return np.union1d(self.graph.edges[start:end][:limit, 2], self._arriving(node, limit)[:, 0])

    def named_neighbours(self, node: int, count: int) -> list[int]:
        """Of the nearest nodes that have a name, those with the fewest edges, which say most about this one."""
        seen, ring = {node}, [node]
        for _ in range(_NEAR_HOPS if len(self.graph.names) else 0):
            reached = {other for each in ring for other in self.neighbours(each, _NEAR_VISITS).tolist()} - seen
            ring = sorted(reached, key=lambda other: (self._uses[1][other], other))
            if named := [other for other in ring if self.named[other]]:
                return named[:count]
            seen |= reached
            ring = ring[:_NEAR_BRANCHES]
        return []

    @cached_property
    def _uses(self) -> tuple[Ints, Ints]:
        graph = self.graph
        return (
            np.bincount(np.r_[graph.attributes[:, 2], graph.names[:, 2]]),
            np.bincount(np.r_[graph.edges[:, ::2].ravel(), graph.types[:, 1]]),
        )

    def _outward(self, node: int, path: Path, seen: tuple[int, ...]) -> Iterator[Fact]:
        for kind in (NAME, VALUE):
            yield from (Fact(kind, (*path, self._predicate(by)), literal) for _, by, literal in self._rows(kind, node))
        yield from (Fact(TYPE, (*path, "(type)"), kind) for _, kind in self._rows(TYPE, node))
        for _, predicate, other in self._rows(EDGE, node):
            if other in seen:
                continue
            onward = (*path, self._predicate(predicate))
            if not self._is_blank(other):
                yield Fact(EDGE, onward, other)
            if len(path) < LIFTED_HOPS and (self._is_blank(other) or onward in self._through):
                yield from self._outward(other, onward, (*seen, other))

    def _inward(self, node: int, path: Path, seen: tuple[int, ...]) -> Iterator[Fact]:
        for other, predicate, _ in self._arriving(node, _MAX_FACTS).tolist():
            if other in seen:
                continue
            onward = (*path, f"^{self._predicate(predicate)}")
            if not self._is_blank(other):
                yield Fact(EDGE, onward, other)
            elif len(path) < LIFTED_HOPS:
                yield from self._inward(other, onward, (*seen, other))

    def _arriving(self, node: int, limit: int) -> Ints:
        start, end = np.searchsorted(self._objects, [node, node + 1])
        return self.graph.edges[self._by_object[start:end][:limit]]

    def _rows(self, kind: str, node: int) -> list[list[int]]:
        start, end = np.searchsorted(self._owners[kind], [node, node + 1])
        rows: list[list[int]] = self._tables[kind][start : min(end, start + _MAX_FACTS)].tolist()
        return rows

    def _is_blank(self, node: int) -> bool:
        return self.graph.nodes[node].startswith("_:")

    def _predicate(self, predicate: int) -> str:
        return NAME_IN_IRI if predicate == FROM_IRI else self.graph.predicates[predicate]
