"""What a graph says about one node, in words."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from kgalign.features.facts import LIFTED_HOPS, NAME_IN_IRI
from kgalign.graph import FROM_IRI, Graph, Ints

Path = tuple[str, ...]
VALUE, NAME, TYPE, EDGE = "value", "name", "type", "edge"
_MAX_FACTS = 5000
_MAX_TEXT = 240


class Fact(NamedTuple):
    """`item` is a literal for a value or a name, and a node for a type or an edge."""

    kind: str
    path: Path
    item: int


class Describer:
    """Reads facts as the method does: what blank nodes say, and the nodes along `paths`, counts for their owner."""

    def __init__(self, graph: Graph, paths: Iterable[Path]) -> None:
        self.graph = graph
        self._through = {path[:length] for path in paths for length in range(1, len(path))}
        self._tables = {VALUE: graph.attributes, NAME: graph.names, TYPE: graph.types, EDGE: graph.edges}
        self._owners = {kind: np.ascontiguousarray(table[:, 0]) for kind, table in self._tables.items()}

    def facts(self, node: int) -> list[Fact]:
        """A hub's facts are cut off at a few thousand in each direction."""
        found = [*islice(self._outward(node, (), (node,)), _MAX_FACTS), *islice(self._inward(node), _MAX_FACTS)]
        return list(dict.fromkeys(found))

    def names(self, node: int) -> list[str]:
        return list(dict.fromkeys(self.graph.literals[name].text for _, _, name in self._rows(NAME, node)))

    def label(self, node: int) -> str:
        """The node's best name; failing that, the end of its IRI, after its class if it has one."""
        kinds = self._rows(TYPE, node)
        if kinds and not self._rows(NAME, node):
            return f"{self._name(kinds[0][1])} {clipped(self._name(node), 12)}"
        return self._name(node)

    def text(self, fact: Fact) -> str:
        return self.graph.literals[fact.item].text if fact.kind in (VALUE, NAME) else self.label(fact.item)

    def commonness(self, fact: Fact) -> int:
        """How many facts of the graph have this value or neighbour."""
        return int(self._uses[fact.kind in (TYPE, EDGE)][fact.item])

    @cached_property
    def _uses(self) -> tuple[Ints, Ints]:
        graph = self.graph
        return (
            np.bincount(np.r_[graph.attributes[:, 2], graph.names[:, 2]]),
            np.bincount(np.r_[graph.edges[:, ::2].ravel(), graph.types[:, 1]]),
        )

    def _name(self, node: int) -> str:
        names = self._rows(NAME, node)
        return clipped(self.graph.literals[names[0][2]].text if names else local_name(self.graph.nodes[node]))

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

    def _inward(self, node: int) -> Iterator[Fact]:
        """Edges are not sorted by object, so each hop takes one pass over all of them."""
        edges, paths = self.graph.edges, dict[int, Path]({node: ()})
        for _ in range(LIFTED_HOPS + 1):
            arriving = edges[np.isin(edges[:, 2], list(paths))][:_MAX_FACTS].tolist() if paths else []
            steps = [(other, (*paths[end], f"^{self._predicate(by)}")) for other, by, end in arriving]
            yield from (Fact(EDGE, path, other) for other, path in steps if not self._is_blank(other))
            paths = {other: path for other, path in steps if self._is_blank(other)}

    def _rows(self, kind: str, node: int) -> list[list[int]]:
        start, end = np.searchsorted(self._owners[kind], [node, node + 1])
        rows: list[list[int]] = self._tables[kind][start : min(end, start + _MAX_FACTS)].tolist()
        return rows

    def _is_blank(self, node: int) -> bool:
        return self.graph.nodes[node].startswith("_:")

    def _predicate(self, predicate: int) -> str:
        return NAME_IN_IRI if predicate == FROM_IRI else self.graph.predicates[predicate]


def path_label(path: Path) -> str:
    """`capital`, `address / city`, or `is capital of` for a predicate that is followed backwards."""
    steps = (f"is {local_name(step[1:])} of" if step.startswith("^") else local_name(step) for step in path)
    return clipped(" / ".join(steps).replace("_", " "))


def local_name(iri: str) -> str:
    return unquote(re.split("[/#]", iri.rstrip("/#"))[-1])


def clipped(text: str, length: int = _MAX_TEXT) -> str:
    return text if len(text) <= length else text[:length] + "…"
