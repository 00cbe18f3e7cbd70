"""The groups that chains of pairs make."""

import numpy as np

from kgalign.graph import Ints, Mask


def components(count: int, *tables: Ints) -> Ints:
    """(count,) a label for each node, which two share if the (n, 2) tables chain them together."""
    from scipy.sparse import coo_array, csgraph  # here, so that opening a run does not wait for it

    pairs = np.concatenate(tables)
    edges = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(count, count))
    labels: Ints = csgraph.connected_components(edges, directed=False)[1].astype(np.int64)
    return labels


def same_label(labels: Ints, pairs: Ints) -> Mask:
    """Which of the (n, 2) pairs have one label at both ends."""
    same: Mask = labels[pairs[:, 0]] == labels[pairs[:, 1]]
    return same
