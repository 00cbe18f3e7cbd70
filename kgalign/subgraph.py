"""A part of a graph."""

from dataclasses import replace

import numpy as np

from kgalign.graph import Graph, Ints, Mask


def subgraph(graph: Graph, kept: Mask) -> Graph:
    """The nodes `kept`, in their order, with all that is said of them alone. Precomputed vectors are left out."""
    number = np.cumsum(kept) - 1

    def rows(table: Ints, *node_columns: int) -> Ints:
        table = table[kept[table[:, node_columns]].all(1)]
        table[:, node_columns] = number[table[:, node_columns]]
        return table

    attributes, names = rows(graph.attributes, 0), rows(graph.names, 0)
    used = np.union1d(attributes[:, 2], names[:, 2])
    for table in (attributes, names):
        table[:, 2] = np.searchsorted(used, table[:, 2])
    return replace(
        graph,
        nodes=[graph.nodes[node] for node in np.flatnonzero(kept).tolist()],
        linkable=graph.linkable[kept],
        literals=[graph.literals[literal] for literal in used.tolist()],
        edges=rows(graph.edges, 0, 2),
        types=rows(graph.types, 0, 1),
        attributes=attributes,
        names=names,
        images=rows(graph.images, 0),
        vectors={},
    )
