"""What a node owns speaks for it: the facts of its parts are lifted to it, with the path that leads there."""

from collections.abc import Iterator

import numpy as np

from kgalign.graph import FROM_IRI, Graph, Ints
from kgalign.numerics.rows import join

Path = tuple[str, ...]
"""Predicates, with `^` before one that is followed backwards."""
LIFTED_HOPS = 2
"""How far an entity takes on the values of its parts, as a work does those of its creation's date."""
NAME_IN_IRI = "(name in IRI)"
_MAX_OWNERS = 8
"""A node that more entities point to is a thing of its own, not a part of them."""


def predicate_of(graph: Graph, predicate: int) -> str:
    return NAME_IN_IRI if predicate == FROM_IRI else graph.predicates[predicate]


def owning_edges(graph: Graph) -> Ints:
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


def lift(graph: Graph, paths: list[Path], stated: Ints, owning: Ints) -> tuple[list[Path], Ints]:
    """The (node, path, x) rows, with those of parts repeated for their owners; and `paths` with the longer ones."""
    owning = owning[np.bincount(owning[:, 2], minlength=len(graph))[owning[:, 2]] <= _MAX_OWNERS]
    paths = list(paths)

    def levels() -> Iterator[Ints]:
        rows, came_from = stated, np.full(len(stated), -1)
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
