"""An order for blank nodes that does not depend on their labels.

Colour refinement: each blank node's colour is a hash of its triples, with the other blank nodes in them replaced by
their colours, until no colour splits. Nodes that still tie are interchangeable, so one of them in each connected group
is singled out and refinement goes on. The work is bounded; ties that outlast it keep the order of their labels.
"""

import numpy as np
from numpy.typing import NDArray

from kgalign.graph import Ints

Hashes = NDArray[np.uint64]
_MAX_ROUNDS = 64
"""Each round looks one edge further. A long list of equal items would take a round for each."""


def rank_blank_nodes(triples: Ints, first: int, count: int) -> Ints:
    """(count,) the place of each of the blank nodes, which are the terms from `first` on."""
    from scipy.sparse import coo_array, csgraph  # it takes longer to import than a small file takes to read

    subjects, predicates, objects = triples.T
    ends = []
    for direction, (near, far) in enumerate([(subjects, objects), (objects, subjects)]):
        rows = (near >= first) & (near < first + count)
        ends.append(np.column_stack([near[rows] - first, 2 * predicates[rows] + direction, far[rows] - first]))
    node, role, other = np.concatenate(ends).T
    inner = (other >= 0) & (other < count)
    role_hash = _mix(role.astype(np.uint64))
    colour = _sums(node[~inner], _mix(role_hash[~inner] + other[~inner].astype(np.uint64)), count)
    node, role_hash, other = node[inner], role_hash[inner], other[inner]
    groups, group = csgraph.connected_components(coo_array((np.ones(len(node), bool), (node, other)), (count, count)))

    colours = 0
    for _ in range(_MAX_ROUNDS):
        colour = _mix(colour) + _sums(node, _mix(role_hash + colour[other]), count)
        before, colours = colours, len(np.unique(colour))
        if colours == before:
            order = np.lexsort((colour, group))
            tied = order[1:][(np.diff(group[order]) == 0) & (np.diff(colour[order]) == 0)]
            if not len(tied):
                break
            colour[tied[np.unique(group[tied], return_index=True)[1]]] += np.uint64(1)
    return np.argsort(np.lexsort((colour, group, _sums(group, _mix(colour), groups)[group])))


def _sums(bins: Ints, hashes: Hashes, count: int) -> Hashes:
    sums = np.zeros(count, np.uint64)
    np.add.at(sums, bins, hashes)
    return sums


def _mix(values: Hashes) -> Hashes:
    """The SplitMix64 finaliser."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        values = (values ^ (values >> np.uint64(shift))) * np.uint64(factor)
    return values ^ (values >> np.uint64(31))
