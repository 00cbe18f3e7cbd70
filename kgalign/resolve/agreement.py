"""The predicates on which a link's two ends must agree, if both have a value."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

import numpy as np

from kgalign.compare.reading import Style, read_value
from kgalign.errors import InputError
from kgalign.graph import Graph, Ints, Mask
from kgalign.numerics.rows import distinct_rows, join

_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"


def agreement_keys(graphs: Sequence[Graph], must_agree: Sequence[str]) -> list[Ints]:
    """For each `PREDICATE` or `PREDICATE=PREDICATE`, (n, 2) node and value, with nodes numbered across the graphs.

    A predicate is its IRI or the last part of that. Literals agree if they state the same value, however it is
    spelled. A node that a predicate leads to stands for its IRI, its names and whatever it is said to be the same as.

    Raises:
        InputError: A predicate is in no graph, or a graph has none of a rule's predicates.
    """
    starts = np.cumsum([0, *map(len, graphs)])
    known = {iri for graph in graphs for iri in graph.predicates} | {_TYPE}
    tables = []
    for rule in must_agree:
        wanted = _predicates(rule, known)
        numbers: dict[str, int] = {}
        sides = [
            [(start + node, numbers.setdefault(value, len(numbers))) for node, value in _values(graph, wanted)]
            for graph, start in zip(graphs, starts, strict=False)
        ]
        if sum(map(bool, sides)) < min(len(graphs), 2):
            lacking = " or ".join(graph.source for graph, side in zip(graphs, sides, strict=True) if not side)
            raise InputError(f"Nothing in {lacking} has {rule!r}. Name both predicates, as in 'isbn=isbn13'.")
        tables.append(distinct_rows(np.array([row for side in sides for row in side], np.int64)))
    return tables


def rules_for(pair: Sequence[Graph], graphs: Sequence[Graph], must_agree: Sequence[str]) -> tuple[str, ...]:
    """What the rules for several graphs ask of a `pair` of them: those for which both have values, by IRI."""
    known = {iri for graph in graphs for iri in graph.predicates} | {_TYPE}
    own = {iri for graph in pair for iri in graph.predicates} | {_TYPE}
    rules = (_predicates(rule, known) & own for rule in must_agree)
    return tuple("=".join(sorted(iris)) for iris in rules if all(any(_values(graph, iris)) for graph in pair))


def disagreeing(pairs: Ints, keys: Sequence[Ints]) -> Mask:
    """Which of the (n, 2) pairs have values for a key at both ends, and none in common."""
    found = np.zeros(len(pairs), bool)
    for table in keys:
        pair, row = join(pairs[:, 0], table[:, 0])
        stride = int(table[:, 1].max()) + 1
        shared = np.isin(pairs[pair, 1] * stride + table[row, 1], table[:, 0] * stride + table[:, 1])
        found |= np.isin(pairs, table[:, 0]).all(1) & (np.bincount(pair[shared], minlength=len(pairs)) == 0)
    return found


def _predicates(rule: str, known: set[str]) -> set[str]:
    wanted: set[str] = set()
    for name in [rule] if rule in known else rule.split("="):  # an IRI may hold an equals sign
        name = name.strip().removeprefix("<").removesuffix(">")
        last = name if "/" in name else name.rpartition(":")[2]
        found = {name} & known or {iri for iri in known if iri.endswith((f"/{last}", f"#{last}", f":{last}"))}
        found = found or {iri for iri in known if _letters(re.split("[/#:]", iri)[-1]) == _letters(last)}
        if not found:
            raise InputError(f"No graph has the predicate {name!r}, on which links must agree.")
        wanted |= found
    return wanted


def _letters(name: str) -> str:
    """The same for a column's heading, such as `Date of birth`, and for its predicate."""
    return "".join(filter(str.isalnum, unquote(name))).casefold()


def _values(graph: Graph, wanted: set[str]) -> Iterator[tuple[int, str]]:
    places = [place for place, iri in enumerate(graph.predicates) if iri in wanted]
    stated = np.concatenate([graph.attributes, graph.names])
    for place in places:
        yield from _read(graph, stated[stated[:, 1] == place][:, ::2])

    targets = graph.edges[np.isin(graph.edges[:, 1], places)][:, ::2]
    if _TYPE in wanted:
        targets = np.concatenate([targets, graph.types])
    same = dict(graph.same_as)
    for node, target in targets[targets[:, 1] < len(graph.index)].tolist():
        yield node, graph.nodes[target]
        yield node, same.get(graph.nodes[target], graph.nodes[target])
    edge, name = join(targets[:, 1], graph.names[:, 0])
    yield from _read(graph, np.c_[targets[edge, 0], graph.names[name, 2]])


def _read(graph: Graph, rows: Ints) -> Iterator[tuple[int, str]]:
    """The values of (node, literal) rows."""
    literals = [graph.literals[literal] for literal in rows[:, 1].tolist()]
    style = Style.of(literals) if literals else Style()
    for node, literal in zip(rows[:, 0].tolist(), literals, strict=True):
        if value := read_value(literal.text, style):
            yield node, value.text.replace(" ", "")
