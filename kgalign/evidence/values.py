"""The values of both graphs: read by their kinds, numbered together, and lifted to the entities that own them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from kgalign.compare.comparison import WAYS, Comparison
from kgalign.compare.identifiers import IDENTIFIER, address, read_address, split_address, squashed
from kgalign.compare.points import POINT, axis_of, point
from kgalign.compare.quantities import read_quantity
from kgalign.compare.reading import COMPARISONS, Style, Value, read_value
from kgalign.evidence.bookkeeping import is_bookkeeping
from kgalign.evidence.paths import Path, lift, owning_edges, predicate_of
from kgalign.graph import Graph, Ints, Mask
from kgalign.known import described
from kgalign.numerics.rows import distinct_rows, first_per_node, first_rows, join

TYPE, SAME_AS, NEIGHBOUR_NAME = "(type)", "(same as)", "(name)"
_FLATTER = 0.25
"""A graph with this few edges for each of the other's, like a table, states as text what the other links to."""
_NEIGHBOURS_NAMED = 8
"""A node takes on the names of this many neighbours, so that a hub does not get thousands."""


class Column(NamedTuple):
    """What one path gives: for each of `nodes`, a literal's text and the value that it states, if any."""

    path: Path
    nodes: Ints
    texts: Sequence[str]
    values: Sequence[Value | None]
    bookkeeping: bool = False
    naming: bool = False


@dataclass(frozen=True, eq=False)
class Attributes:
    """One graph's values.

    Attributes:
        rows: (n, 3) node, path, value; distinct and sorted.
        bookkeeping, naming: (paths,) those that number or date the records, and those to a node's own names.
    """

    rows: Ints
    paths: Sequence[Path]
    bookkeeping: Mask
    naming: Mask
    nodes: int

    @cached_property
    def describing(self) -> Ints:
        """The rows that say something of the one node: neither its class nor bookkeeping."""
        typing = np.array([path[-1] == TYPE for path in self.paths], bool)
        rows: Ints = self.rows[~(self.bookkeeping | typing)[self.rows[:, 1]]]
        return rows


@dataclass(frozen=True, eq=False)
class Values:
    """The distinct values, each with the text of a literal that states it; and which node has which."""

    values: Sequence[Value]
    written: Sequence[str]
    sides: tuple[Attributes, Attributes]

    @cached_property
    def kinds(self) -> Ints:
        """(values,) places in `COMPARISONS`."""
        places = {kind: place for place, kind in enumerate(COMPARISONS)}
        return np.array([places[value.kind] for value in self.values], np.int64)

    @cached_property
    def keys(self) -> Ints:
        """(n, 3) value, place in `WAYS`, key."""
        numbers: dict[str, int] = {}
        ways = {way: place for place, way in enumerate(WAYS)}
        rows = (
            (number, ways[way], numbers.setdefault(key, len(numbers)))
            for number, value in enumerate(self.values)
            for way, key in value.kind.keys(value.text)
        )
        return np.fromiter(rows, np.dtype((np.int64, 3)))

    def of_kind(self, side: int, *kinds: Comparison) -> Ints:
        """One graph's `describing` rows with values of these kinds."""
        rows = self.sides[side].describing
        found: Ints = rows[np.isin(self.kinds[rows[:, 2]], [COMPARISONS.index(kind) for kind in kinds])]
        return found

    def nearest(self, side: int, kind: Comparison) -> Ints:
        """(n, 2) node, value: a node's own values of a kind or, if it has none, those of its nearest parts."""
        nodes, paths, values = self.of_kind(side, kind).T
        hops = np.array([len(path) for path in self.sides[side].paths], np.int64)[paths]
        fewest = np.full(self.sides[side].nodes, hops.max(initial=0))
        np.minimum.at(fewest, nodes, hops)
        return distinct_rows(np.c_[nodes, values][hops == fewest[nodes]])

    def texts(self, numbers: Ints) -> list[str]:
        return [self.values[number].text for number in numbers.tolist()]


def read_values(graphs: tuple[Graph, Graph], *, names: bool, values: bool) -> Values:
    """Everything that the graphs state as a literal or an outside IRI. `names` and `values` say which parts to use."""
    numbers: dict[Value | None, int] = {None: -1}
    written: list[str] = []

    def of(graph: Graph, other: Graph) -> Attributes:
        columns: list[Column] = []
        if names:
            columns += [column._replace(naming=True) for column in _literals(graph, graph.names)]
            columns.append(_class_names(graph))
        if values:
            columns += _with_points(list(_literals(graph, graph.attributes)))
            columns += _outside_iris(graph, other)
        if names and values and len(other.edges) / len(other) < _FLATTER * len(graph.edges) / len(graph):
            columns += _neighbour_names(graph)
        tables = [np.empty((0, 3), np.int64)]
        for place, column in enumerate(columns):
            for text, value in zip(column.texts, column.values, strict=True):
                if value not in numbers:
                    numbers[value] = len(written)
                    written.append(text)
            found = np.array([numbers[value] for value in column.values], np.int64)
            tables.append(np.stack([column.nodes, np.full(len(found), place), found], 1)[found >= 0])
        paths, rows = lift(graph, [column.path for column in columns], np.concatenate(tables), owning_edges(graph))
        of_records = {column.path[-1] for column in columns if column.bookkeeping}
        bookkeeping = np.array([path[-1] in of_records for path in paths], bool)
        naming = np.isin(np.arange(len(paths)), [place for place, column in enumerate(columns) if column.naming])
        return Attributes(distinct_rows(rows[rows[:, 0] < len(graph.index)]), paths, bookkeeping, naming, len(graph))

    sides = of(*graphs), of(*graphs[::-1])
    return Values([value for value in numbers if value], written, sides)


def local_name(iri: str) -> str:
    return iri[max(map(iri.rfind, "/#:")) + 1 :]


def _by_predicate(table: Ints) -> list[Ints]:
    table = table[np.argsort(table[:, 1], kind="stable")]
    return np.split(table, np.flatnonzero(np.diff(table[:, 1])) + 1) if len(table) else []


def _literals(graph: Graph, table: Ints) -> Iterator[Column]:
    for rows in _by_predicate(table):
        literals = [graph.literals[literal] for literal in rows[:, 2].tolist()]
        style, texts = Style.of(literals), [literal.text for literal in literals]
        read = {text: read_value(text, style) for text in set(texts)}
        predicate = predicate_of(graph, rows[0, 1])
        bookkeeping = style.serial or is_bookkeeping(local_name(predicate), graph, rows[:, 0])
        yield Column((predicate,), rows[:, 0], texts, [read[text] for text in texts], bookkeeping)


def _with_points(columns: list[Column]) -> list[Column]:
    """The columns, with each latitude and its longitude made one."""
    axes = [[column for column in columns if axis_of(local_name(column.path[0])) == axis] for axis in (0, 1)]
    joined, points = set(), []
    for north, east in zip(*axes, strict=False):
        rows = join(north.nodes, east.nodes)
        rows = tuple(side[first_rows(north.nodes[rows[0]])].tolist() for side in rows)
        texts = [(north.texts[first], east.texts[second]) for first, second in zip(*rows, strict=True)]
        values = [_point(*degrees) for degrees in texts]
        points.append(Column(north.path, north.nodes[rows[0]], [", ".join(degrees) for degrees in texts], values))
        joined |= {north.path, east.path}
    return [column for column in columns if column.path not in joined] + points


def _point(*texts: str) -> Value | None:
    north, east = (read_quantity(text.strip().rstrip("°").replace(",", ".")) for text in texts)
    return Value(POINT, found) if north and east and (found := point(north, east)) else None


def _class_names(graph: Graph) -> Column:
    typed, named = join(graph.types[:, 1], graph.names[:, 0])
    names = graph.names[named, 2].tolist()
    texts = {name: graph.literals[name].text for name in set(names)}
    values = {name: Value(IDENTIFIER, f"class {squashed(text)}") for name, text in texts.items()}
    return Column((TYPE,), graph.types[typed, 0], [texts[name] for name in names], [values[name] for name in names])


def _outside_iris(graph: Graph, other: Graph) -> Iterator[Column]:
    """Identity links and edges into a third source, whose IRIs are identifiers. Each namespace is a column."""
    links = [((SAME_AS,), *link) for link in graph.same_as]
    known = described(graph)
    edges = graph.edges[~known[graph.edges[:, 2]] & ~np.isin(graph.edges[:, 2], graph.names[:, 0])].tolist()
    own = set(_namespaces(graph.nodes[node] for node in np.flatnonzero(known)[:: len(graph) // 1000 + 1]))
    outside = {node for node in {edge[2] for edge in edges} if own.isdisjoint(_namespaces([graph.nodes[node]]))}
    links += [((graph.predicates[p],), graph.nodes[s], graph.nodes[o]) for s, p, o in edges if o in outside]
    rows = sorted(
        ((*path, split_address(found)[0]), graph.index[subject], iri)
        for path, subject, iri in links
        if subject in graph.index and iri not in other.index and (found := address(iri))
        if path != (SAME_AS,) or iri not in graph.index
    )
    for path, group in groupby(rows, lambda row: row[0]):
        _, nodes, iris = zip(*group, strict=True)
        yield Column(path, np.array(nodes), iris, [Value(IDENTIFIER, read_address(iri) or iri) for iri in iris])


def _namespaces(iris: Iterable[str]) -> Iterator[str]:
    """The hosts, as one source has many paths."""
    return ("/".join(iri.split("/", 3)[:3]) for iri in iris)


def _neighbour_names(graph: Graph) -> Iterator[Column]:
    names, edges = first_per_node(graph.names, 1), first_per_node(graph.edges, _NEIGHBOURS_NAMED)
    edge, name = join(edges[:, 2], names[:, 0])
    for column in _literals(graph, np.c_[edges[edge, :2], names[name, 2]]):
        yield column._replace(path=(*column.path, NEIGHBOUR_NAME), bookkeeping=False)
