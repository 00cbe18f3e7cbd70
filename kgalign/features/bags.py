"""Sparse counts per node: neighbours, relations, attribute keys and characters."""

from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from kgalign.graph import Graph, Ints
from kgalign.numerics.matrices import counts, presence
from kgalign.numerics.rows import first_per_node


def neighbours(graph: Graph) -> csr_array:
    """(nodes, nodes) undirected and untyped edges, with self-loops."""
    subjects, objects, nodes = graph.edges[:, 0], graph.edges[:, 2], np.arange(len(graph))
    return presence(counts(np.r_[subjects, objects, nodes], np.r_[objects, subjects, nodes], (len(graph), len(graph))))


def predicate_bags(graphs: Sequence[Graph], uses: Callable[[Graph], Ints]) -> csr_array:
    """(all nodes, predicates) counts of the (node, predicate) rows of `uses`. Graphs share a predicate by its IRI."""
    column = {iri: index for index, iri in enumerate(sorted({iri for graph in graphs for iri in graph.predicates}))}
    blocks = []
    for graph in graphs:
        nodes, predicates = uses(graph).T
        columns = np.array([column[iri] for iri in graph.predicates], np.int64)[predicates]
        blocks.append(counts(nodes, columns, (len(graph), len(column))))
    return sparse.vstack(blocks, format="csr")


def relation_uses(graph: Graph) -> Ints:
    """Each edge's predicate, at both of its ends."""
    return np.concatenate([graph.edges[:, [0, 1]], graph.edges[:, [2, 1]]])


def attribute_uses(graph: Graph) -> Ints:
    """Each attribute's key."""
    return graph.attributes[:, :2]


def name_bags(graphs: Sequence[Graph], split: Callable[[str], Iterable[Hashable]], *, per_node: int) -> csr_array:
    """(all nodes, tokens) counts of the tokens in each node's best names."""
    column: dict[Hashable, int] = {}
    rows: list[int] = []
    columns: list[int] = []
    offset = 0
    for graph in graphs:
        for node, _, name in first_per_node(graph.names, per_node).tolist():
            tokens = [column.setdefault(token, len(column)) for token in split(graph.literals[name].text)]
            rows += [offset + node] * len(tokens)
            columns += tokens
        offset += len(graph)
    return counts(np.array(rows, np.int64), np.array(columns, np.int64), (offset, len(column)))
