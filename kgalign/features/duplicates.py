"""Finds records that one graph holds twice, so that they do not split a link between them.

Two nodes are duplicates when they state the same facts, one of which is a value that no other node has, and nothing
that points at them tells them apart. Nodes that are merely alike, such as two leaves of one hub, are not.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kgalign.graph import Graph, Ints
from kgalign.numerics.rows import distinct_rows
from kgalign.settings import Settings

Hashes = NDArray[np.uint64]
_DEPTH = 3
"""How many edges deep two records must be the same."""


def find_duplicates(graph: Graph, fixed: Ints, settings: Settings) -> Ints:
    """(n, 2) a node, and the node that stands for it. The nodes `fixed` have a partner, and stand for themselves."""
    tables = {"value": graph.attributes, "name": graph.names}
    values = np.concatenate(
        [graph.attributes[:0], *(rows for kind, rows in tables.items() if kind not in settings.without)]
    )
    subjects, predicates, objects = graph.edges.T
    facts = np.bincount(np.r_[values[:, 0], subjects], minlength=len(graph))
    nodes = np.arange(len(graph))

    own = _hash_sets(len(graph), values[:, 0], _mix(values[:, 1], values[:, 2]))
    own += _hash_sets(len(graph), graph.types[:, 0], _mix(-2, graph.types[:, 1]))
    if "image" not in settings.without:
        own += _hash_sets(len(graph), graph.images[:, 0], _mix(-4, graph.images[:, 1]))
    stated = own = np.where((facts == 0) & (nodes < len(graph.index)), _mix(-3, nodes), own)
    for _ in range(_DEPTH):
        stated = own + _hash_sets(len(graph), subjects, _mix(predicates, stated[objects]))
    pointed_at = _hash_sets(len(graph), objects, _mix(predicates, stated[subjects]))

    kinds = np.unique(stated, return_inverse=True)[1]
    holders = distinct_rows(np.c_[values[:, 2], kinds[values[:, 0]]])
    identified = np.isin(nodes, values[np.bincount(holders[:, 0])[values[:, 2]] == 1, 0]) & (facts > 1) & graph.linkable
    suspects = np.flatnonzero(identified & (np.bincount(kinds)[kinds] > 1))

    found = []
    anchored = np.isin(nodes, fixed)
    suspects = suspects[np.lexsort([pointed_at[suspects] == 0, ~anchored[suspects], kinds[suspects]])]
    for members in np.split(suspects, np.flatnonzero(np.diff(kinds[suspects])) + 1):
        stand_ins: dict[int, int] = {}
        contested = len(set(pointed_at[members].tolist()) - {0}) > 1
        for node in members.tolist():
            stand_in = stand_ins.setdefault(int(pointed_at[node]) * contested, node)
            if stand_in != node and not anchored[node]:
                found.append((node, stand_in))
    return np.array(sorted(found), np.int64).reshape(-1, 2)


def merge_duplicates(graph: Graph, duplicates: Ints) -> Graph:
    """The graph with its duplicates emptied, and the edges into them led to their stand-ins."""
    if not len(duplicates):
        return graph
    stand_in = np.arange(len(graph))
    stand_in[duplicates[:, 0]] = duplicates[:, 1]

    def kept(table: Ints) -> Ints:
        rows: Ints = table[stand_in[table[:, 0]] == table[:, 0]]
        return rows

    edges = kept(graph.edges)
    return replace(
        graph,
        edges=distinct_rows(np.c_[edges[:, :2], stand_in[edges[:, 2]]]),
        types=kept(graph.types),
        attributes=kept(graph.attributes),
        names=kept(graph.names),
        images=kept(graph.images),
    )


def _mix(first: Ints | int, second: Ints | Hashes) -> Hashes:
    """A 64-bit hash of each pair, by the finaliser of SplitMix64."""
    mixed: Hashes = (
        np.atleast_1d(first).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + second.astype(np.uint64) + np.uint64(1)
    )
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed


def _hash_sets(count: int, owners: Ints, members: Hashes) -> Hashes:
    """For each of `count` owners, a hash of the set of its members; 0 for an empty set."""
    first = np.unique(_mix(owners, members), return_index=True)[1]
    sums = np.zeros(count, np.uint64)
    np.add.at(sums, owners[first], members[first])
    return sums
