"""The values on which the members of a cluster disagree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from kgalign.alignment import Correspondence, Member
from kgalign.compare.dates import DATE
from kgalign.compare.reading import Style, read_value
from kgalign.graph import FROM_IRI, Graph, Ints
from kgalign_adapters.write.merged.clusters import Cluster

_NAME = "name"
_LEAST_AGREEMENT = 0.5
"""Two predicates state one property if they agree on most links."""
_STYLE_SAMPLE = 1_000
"""Values of a predicate: enough to tell how it writes numbers and dates."""


class Statement(NamedTuple):
    """What one member says, with its `graph` as `kg1`, `kg2` and so on."""

    graph: str
    iri: str
    predicate: str
    value: str


class Conflict(NamedTuple):
    """All that the members of the merged `entity` say of one property, where two of them have no value in common."""

    entity: str
    name: str
    statements: list[Statement]


class _Value(NamedTuple):
    """Values are compared by `key`, and only within one `scope`, such as a language. An empty scope meets any."""

    key: str
    scope: str
    is_date: bool
    statement: Statement


def conflicts(
    graphs: Sequence[Graph],
    clusters: Iterable[Cluster],
    kept: Sequence[Mapping[str, str]],
    correspondences: Iterable[Correspondence],
) -> Iterator[Conflict]:
    """`kept` gives, for each graph, the IRIs that take the place of members'."""
    properties = _properties(correspondences)
    by_graph = [_Values(graph, f"kg{number}", kept[number - 1]) for number, graph in enumerate(graphs, 1)]
    for cluster in clusters:
        said: defaultdict[str, defaultdict[Member, list[_Value]]] = defaultdict(lambda: defaultdict(list))
        for member in cluster:
            for predicate, value in by_graph[member.graph - 1].values(member.iri):
                said[properties.get(predicate, predicate)][member].append(value)
        name = next((values[0].statement.value for values in said[_NAME].values()), "")
        for by_member in said.values():
            distinct = {frozenset(value[:2] for value in values): values for values in by_member.values()}
            if any(_disagree(*pair) for pair in combinations(distinct.values(), 2)):
                statements = [value.statement for values in by_member.values() for value in values]
                yield Conflict(cluster[0].iri, name, statements)


def _properties(correspondences: Iterable[Correspondence]) -> dict[str, str]:
    """For each group of predicates that say the same, one that stands for them."""
    properties = DisjointSet()
    for each in correspondences:
        if len(each.left) == len(each.right) == 1 and each.agreement >= _LEAST_AGREEMENT:
            for predicate in (*each.left, *each.right):
                properties.add(predicate)
            properties.merge(*each.left, *each.right)
    return {predicate: properties[predicate] for predicate in properties}


def _disagree(one: Sequence[_Value], other: Sequence[_Value]) -> bool:
    scopes, other_scopes = ({value.scope for value in values} for values in (one, other))
    are_comparable = "" in scopes | other_scopes or not scopes.isdisjoint(other_scopes)
    if not are_comparable or not {value.key for value in one}.isdisjoint(value.key for value in other):
        return False
    return not any(_one_refines(a.key, b.key) for a in one if a.is_date for b in other if b.is_date)


def _one_refines(date: str, other: str) -> bool:
    """Whether two dates differ only in parts that one leaves out, as a year and a day of it do."""
    return all(a == b or "00" in (a, b) for a, b in zip(date.split(), other.split(), strict=True))


class _Values:
    """The values of one graph's entities."""

    def __init__(self, graph: Graph, label: str, kept: Mapping[str, str]) -> None:
        self._graph, self._label, self._kept = graph, label, kept
        self._tables = [_by_node(table, len(graph)) for table in (graph.names, graph.attributes, graph.edges)]

    def values(self, iri: str) -> Iterator[tuple[str, _Value]]:
        """Each with its predicate, or with `name` for a name or alias."""
        graph, node = self._graph, self._graph.index[iri]
        names, attributes, edges = (rows[starts[node] : starts[node + 1]].tolist() for rows, starts in self._tables)
        for is_name, rows in ((True, names), (False, attributes)):
            for predicate, literal in rows:
                text, language, _ = graph.literals[literal]
                style = Style() if is_name else self._styles[predicate]
                if predicate != FROM_IRI and not style.serial and (value := read_value(text, style)):
                    said = Statement(self._label, iri, graph.predicates[predicate], text)
                    yield _NAME if is_name else said.predicate, _Value(value.text, language, value.kind is DATE, said)
        for predicate, target in edges:
            said = Statement(self._label, iri, graph.predicates[predicate], graph.nodes[target])
            if graph.linkable[target]:
                # Two sources' neighbours that are both in no cluster may yet be one thing.
                scope = "" if said.value in self._kept else self._label
                yield said.predicate, _Value(self._kept.get(said.value, said.value), scope, False, said)

    @cached_property
    def _styles(self) -> dict[int, Style]:
        """How each attribute writes its values."""
        _, predicates, literals = self._graph.attributes.T
        styles = {}
        for predicate in np.unique(predicates).tolist():
            sample = literals[predicates == predicate][:_STYLE_SAMPLE].tolist()
            styles[predicate] = Style.of([self._graph.literals[literal] for literal in sample])
        return styles


def _by_node(table: Ints, nodes: int) -> tuple[Ints, Ints]:
    """A table that is sorted by node, without that column, and the row at which each node starts."""
    return table[:, 1:], np.searchsorted(table[:, 0], np.arange(nodes + 1))
