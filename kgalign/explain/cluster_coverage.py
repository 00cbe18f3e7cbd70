"""A clustering in figures: how much of each graph it takes in, and what the graphs share."""

from typing import NamedTuple

import numpy as np

from kgalign.clusters.result import Clustering
from kgalign.graph import Graph, Ints


class Coverage(NamedTuple):
    """How many of a graph's entities are in a cluster, and how many are not."""

    graph: Graph
    joined: int
    alone: int


def coverage(clustering: Clustering) -> list[Coverage]:
    numbering, count = clustering.numbering, len(clustering.graphs)
    joined = np.bincount(clustering.members()[:, 0], minlength=len(numbering)) > 0
    columns = (
        np.bincount(numbering.graph_of[nodes], minlength=count) for nodes in (joined, numbering.linkable & ~joined)
    )
    return list(map(Coverage, clustering.graphs, *(column.tolist() for column in columns)))


def overlaps(clustering: Clustering) -> Ints:
    """(graphs, graphs) how many clusters have a member from both."""
    numbering, (members, firsts) = clustering.numbering, clustering.members().T
    present = np.zeros((len(clustering.sizes()), len(clustering.graphs)), np.int64)
    present[np.unique(firsts, return_inverse=True)[1], numbering.graph_of[members]] = 1
    return present.T @ present


def bases(clustering: Clustering) -> list[str]:
    """What the confidences rest on, and why any pair of graphs has no link of its own."""
    alignments = list(clustering.alignments.values())
    if len(alignments) == 1:
        return [each.basis for each in alignments if each.basis]
    unlinked = [each for each in alignments if not len(each.chosen()) and not len(each.seeds) + len(each.anchors)]
    sentences = [
        f"{each.left.source} and {each.right.source} have no link of their own. {each.basis}" for each in unlinked
    ]
    if len(unlinked) < len(alignments):
        sentences.insert(0, "Confidence joins those of a run on each pair of graphs; it takes an audit to check it.")
    return sentences
