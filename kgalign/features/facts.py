"""Edges and values in one form: a fact says that a node reaches an anchor by a relation.

An edge gives a fact to each of its ends, with the other end as the anchor. A literal gives one for each of its keys.
What a node owns speaks for it: the facts of its parts are lifted to it, with the path as their relation.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgalign.features.values import KINDS, are_identifiers, are_serials, keys
from kgalign.graph import FROM_IRI, Graph, Ints, Mask
from kgalign.numerics.rows import distinct_rows, join

LIFTED_HOPS = 2
NAME_IN_IRI = "(name in IRI)"
_MAX_OWNERS = 8


class Relation(NamedTuple):
    """A path of predicates, `^` marking one that is followed backwards; and "edge", or the kind of key it ends in."""

    path: tuple[str, ...]
    kind: str


@dataclass(frozen=True, eq=False)
class Facts:
    """Distinct (node, relation, anchor) rows. `serial` tells which relations merely number their nodes."""

    table: Ints
    relations: Sequence[Relation]
    serial: Mask
    nodes: int


def edge_facts(graph: Graph, *, typed: bool = True) -> Facts:
    """The facts whose anchors are nodes. Blank nodes cannot be anchors, so paths run through them."""
    blank = np.arange(len(graph)) >= len(graph.index)
    paths, rows = _lift(graph, graph.edges, graph.edges[blank[graph.edges[:, 2]]])
    rows = rows[~blank[rows[:, 0]] & ~blank[rows[:, 2]] & (rows[:, 0] != rows[:, 2])]
    backward = rows[:, ::-1] + [0, len(paths), 0]
    paths += [tuple(f"^{step}" for step in reversed(path)) for path in paths]
    table = np.concatenate([rows, backward])
    if not typed:
        table[:, 1], paths = 0, [()]
    return Facts(
        distinct_rows(table), [Relation(path, "edge") for path in paths], np.zeros(len(paths), bool), len(graph)
    )


def value_facts(graph: Graph, anchors: dict[str, int], *, names: bool, values: bool) -> Facts:
    """The facts whose anchors are keys. `anchors` numbers the keys of both graphs, and grows."""
    tables = [graph.attributes[: len(graph.attributes) * values], graph.names[: len(graph.names) * names]]
    stated = np.concatenate(tables)
    stated = stated[np.argsort(stated[:, 1], kind="stable")]
    keyed, serial = [np.empty((0, 4), np.int64)], set()
    for rows in np.split(stated, np.flatnonzero(np.diff(stated[:, 1])) + 1) if len(stated) else []:
        texts = [graph.literals[literal].text for literal in rows[:, 2].tolist()]
        if are_serials(texts):
            serial.add(_predicate(graph, rows[0, 1]))
        whole = _predicate(graph, rows[0, 1]) in serial or are_identifiers(texts)
        found = {
            text: [
                (KINDS.index(kind), anchors.setdefault(key, len(anchors))) for kind, key in keys(text, identifier=whole)
            ]
            for text in dict.fromkeys(texts)
        }
        owners = rows[:, :2].repeat([len(found[text]) for text in texts], 0)
        keyed.append(np.c_[owners, np.array([key for text in texts for key in found[text]], np.int64).reshape(-1, 2)])
    if names:
        keyed.append(_class_names(graph, anchors))

    nodes, predicates, kinds, found_anchors = np.concatenate(keyed).T
    paths, rows = _lift(graph, np.stack([nodes, predicates, found_anchors * len(KINDS) + kinds], 1), _owning(graph))
    rows = rows[rows[:, 0] < len(graph.index)]
    used, relation = np.unique(rows[:, 1] * len(KINDS) + rows[:, 2] % len(KINDS), return_inverse=True)
    relations = [Relation(paths[code // len(KINDS)], KINDS[code % len(KINDS)]) for code in used.tolist()]
    table = distinct_rows(np.stack([rows[:, 0], relation, rows[:, 2] // len(KINDS)], 1))
    return Facts(table, relations, np.array([path[-1] in serial for path, _ in relations], bool), len(graph))


_TYPE = FROM_IRI - 1


def _predicate(graph: Graph, predicate: int) -> str:
    return graph.predicates[predicate] if predicate >= 0 else NAME_IN_IRI if predicate == FROM_IRI else "(type)"


def _class_names(graph: Graph, anchors: dict[str, int]) -> Ints:
    """(node, _TYPE, kind, anchor) for the names of each node's classes."""
    names = graph.names[np.isin(graph.names[:, 0], graph.types[:, 1])]
    texts = (dict(keys(graph.literals[name].text)).get("text", "") for name in names[:, 2].tolist())
    found = np.array([anchors.setdefault(f"class {text}", len(anchors)) for text in texts], np.int64)
    typed, named = join(graph.types[:, 1], names[:, 0])
    return np.stack([graph.types[typed, 0], np.full(len(typed), _TYPE), np.zeros_like(typed), found[named]], 1)


def _owning(graph: Graph) -> Ints:
    """The edges from a node to a part of it.

    A part is a blank node, or the object of a predicate that nearly always leads to a node that no other edge leads to
    and that has no name in its IRI: an address or an opus number, but not a birthplace that only one person has.
    """
    _, predicates, objects = graph.edges.T
    owners = np.bincount(objects, minlength=len(graph))[objects]
    private = (owners <= 2) & ~np.isin(objects, graph.names[graph.names[:, 1] == FROM_IRI, 0])
    owning = np.bincount(predicates, private) >= 0.9 * np.bincount(predicates)
    edges: Ints = graph.edges[(owning[predicates] & private) | (objects >= len(graph.index))]
    return edges


def _lift(graph: Graph, stated: Ints, owning: Ints) -> tuple[list[tuple[str, ...]], Ints]:
    """(node, predicate, x) rows as (node, path, x), with those of parts repeated for their owners."""
    owning = owning[np.bincount(owning[:, 2], minlength=len(graph))[owning[:, 2]] <= _MAX_OWNERS]
    used, path = np.unique(stated[:, 1], return_inverse=True)
    paths: list[tuple[str, ...]] = [(_predicate(graph, predicate),) for predicate in used.tolist()]

    def levels() -> Iterator[Ints]:
        rows, came_from = np.stack([stated[:, 0], path, stated[:, 2]], 1), np.full(len(stated), -1)
        yield rows
        for _ in range(LIFTED_HOPS):
            row, edge = join(rows[:, 0], owning[:, 2])
            onward = owning[edge, 0] != came_from[row]
            row, edge, known = row[onward], edge[onward], len(paths)
            codes, longer = np.unique(owning[edge, 1] * known + rows[row, 1], return_inverse=True)
            paths.extend((graph.predicates[code // known], *paths[code % known]) for code in codes.tolist())
            rows, came_from = np.stack([owning[edge, 0], longer + known, rows[row, 2]], 1), rows[row, 0]
            yield rows

    return paths, np.concatenate(list(levels()))
