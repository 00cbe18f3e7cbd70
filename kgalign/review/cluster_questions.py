"""The pairs that a review of clusters has yet to ask about."""

import numpy as np
from numpy.typing import NDArray

from kgalign.clusters.result import Clustering
from kgalign.graph import Ints, Mask
from kgalign.numerics.rows import among, first_rows
from kgalign.resolve.agreement import disagreeing
from kgalign.review.questions import Errors


class ClusterQuestions:
    """Each link found, and each cluster's best open candidate. The attributes are those of `Questions`.

    A pair starts with the entity that the question is about: the less sure member, or the one of the smaller cluster.
    """

    def __init__(self, reviewed: Clustering) -> None:
        labels, sure = reviewed.partition
        links, confidence = reviewed.found()
        rows = open_candidates(reviewed)
        apart = reviewed.pairs[rows]
        self.pairs: Ints = np.concatenate([_least_first(links, sure), _least_first(apart, np.bincount(labels)[labels])])
        self.confidence: NDArray[np.float64] = np.r_[confidence, reviewed.confidence[rows]]
        self.linked: Mask = np.arange(len(self.pairs)) < len(links)
        self.doubt: NDArray[np.float64] = np.where(self.linked, 1 - self.confidence, self.confidence)
        self.errors = Errors(float(self.doubt[self.linked].sum()), float(self.doubt[~self.linked].sum()))


def open_candidates(reviewed: Clustering) -> Ints:
    """The position of each cluster's best candidate among the clusters that it may still join, the best first."""
    rules, labels = reviewed.rules, reviewed.partition.labels
    between = np.sort(labels[reviewed.pairs], 1)
    rows = np.flatnonzero((between[:, 0] != between[:, 1]) & ~among(between, np.sort(labels[rules.apart], 1)))
    rows = rows[~disagreeing(reviewed.pairs[rows], rules.keys)]
    return rows[np.unique(first_rows(between[rows].ravel()) // 2)]


def _least_first(pairs: Ints, values: NDArray[np.float64] | Ints) -> Ints:
    return np.where(values[pairs[:, :1]] <= values[pairs[:, 1:]], pairs, pairs[:, ::-1])
