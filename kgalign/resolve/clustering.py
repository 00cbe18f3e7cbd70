"""From the probabilities of pairs to clusters, weighing the pairs that speak against a merge with those for it.

Clusters are merged best first. The affinity of two pools the log-odds of all the pairs between them, so one wrong link
cannot fuse two clusters whose other members plainly differ, and a third member can settle a doubtful pair.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgalign.graph import Ints
from kgalign.numerics.components import components
from kgalign.numerics.rows import among, first_rows, pair_codes
from kgalign.resolve.rules import Partition, Rules

__all__ = ["Clusters", "Rules", "cluster"]

Doubles = NDArray[np.float64]
_SUREST = 0.9999
"""No pair counts as surer than this, for or against."""
_UNLISTED = -4.0
"""The log-odds of a pair that was not even a candidate."""
_LISTED = 4
"""How many of its fellow members an entity can be relied on to have as candidates, however large the cluster."""
_REDUNDANCY = 0.6
"""The pairs between two clusters largely repeat each other: n of them weigh as n ** (1 - this) would."""


class Clusters(NamedTuple):
    """For each node: the lowest node of its cluster, and the probability that it belongs there, or 1 if alone."""

    labels: Ints
    confidence: Doubles


def cluster(count: int, pairs: Ints, confidence: Doubles, rules: Rules, threshold: float) -> Clusters:
    """Clusters of `count` nodes, in which every member's confidence reaches the threshold.

    >>> chain = np.array([[0, 1], [1, 2], [0, 2]])
    >>> cluster(3, chain, np.array([0.999, 0.9, 0.0001]), Rules(), 0.75).labels.tolist()
    [0, 0, 2]
    """
    given = np.concatenate([rules.together, rules.duplicates])
    component = components(count, given, pairs[confidence >= min(threshold, 0.5)])
    partition = Partition(np.flatnonzero(np.bincount(component)[component] > 1).tolist(), rules)
    for first, second in given.tolist():
        partition.merge(first, second, same_source=True)
    unit_of = partition.labels(count)  # from here on, a group that was given counts as one node

    inside = component[pairs[:, 0]] == component[pairs[:, 1]]
    evidence = _Evidence.of(unit_of[pairs[inside]], confidence[inside])
    merged = _agglomerated(count, evidence, partition, float(_logit(threshold)))
    labels, confidences = _members(merged, evidence, threshold)

    sizes = np.bincount(unit_of, minlength=count)
    cores = _best_of_each(labels, sizes.astype(float))
    confidences[cores[sizes[cores] > 1]] = 1  # the others joined a group that was given
    return Clusters(labels[unit_of], confidences[unit_of])


class _Evidence(NamedTuple):
    """For pairs of nodes or of clusters, the `total` log-odds of the pairs that are `listed` between them."""

    pairs: Ints
    total: Doubles
    listed: Doubles

    @classmethod
    def of(cls, pairs: Ints, confidence: Doubles) -> "_Evidence":
        """Each pair both ways round. Of one that is listed twice, the higher confidence counts."""
        order = np.argsort(-confidence, kind="stable")
        order = order[pairs[order, 0] != pairs[order, 1]]
        order = order[first_rows(pair_codes(np.sort(pairs[order], 1)))]
        odds = _logit(confidence[order].clip(1 - _SUREST, _SUREST))
        both = cls(np.concatenate([pairs[order], pairs[order, ::-1]]), np.tile(odds, 2), np.ones(2 * len(order)))
        return both.summed(both.pairs)

    def only(self, rows: NDArray[np.bool_]) -> "_Evidence":
        return _Evidence(self.pairs[rows], self.total[rows], self.listed[rows])

    def summed(self, pairs: Ints) -> "_Evidence":
        """With `pairs` in the place of its own, and those that are then the same added up."""
        _, first, which = np.unique(pair_codes(pairs), return_index=True, return_inverse=True)
        total, listed = (np.bincount(which, values).astype(np.float64) for values in (self.total, self.listed))
        return _Evidence(pairs[first], total, listed)

    def merged(self, into: Ints) -> "_Evidence":
        """Between the clusters that its nodes have gone `into`."""
        pairs = into[self.pairs]
        apart = pairs[:, 0] != pairs[:, 1]
        return self.only(apart).summed(pairs[apart])

    def affinity(self, sizes: tuple[Ints, Ints]) -> Doubles:
        """The log-odds that two clusters of these sizes are one."""
        expected = np.minimum(sizes[0] * sizes[1], _LISTED * np.sqrt(np.minimum(*sizes)))
        total = self.total + _UNLISTED * np.maximum(expected - self.listed, 0)
        affinity: Doubles = total / np.maximum(expected, self.listed) ** _REDUNDANCY
        return affinity


def _agglomerated(count: int, evidence: _Evidence, partition: Partition, least: float) -> Ints:
    """Labels, after merging any two clusters that have their highest affinity for each other, while that is `least`."""
    labels = np.arange(count)
    while True:
        into = _sweep(np.bincount(labels, minlength=count), evidence, partition, least)
        if (into == np.arange(count)).all():
            return labels
        labels, evidence = into[labels], evidence.merged(into)


def _sweep(sizes: Ints, evidence: _Evidence, partition: Partition, least: float) -> Ints:
    """Where each cluster ends up. One that has no partner left sits the rest of the sweep out.

    A large cluster gains one member in a step, and those many steps must not go over all the pairs.
    """
    count = len(sizes)
    labels = np.arange(count)
    while True:
        first, second = evidence.pairs.T
        affinity = evidence.affinity((sizes[first], sizes[second])).round(9)  # the same from both ends
        enough = np.flatnonzero((affinity >= least - 1e-9) & (affinity > -np.inf))
        best = enough[_best_of_each(first[enough], affinity[enough])]
        favourite = np.full(count, -1)
        favourite[first[best]] = second[best]
        mutual = best[(favourite[second[best]] == first[best]) & (first[best] < second[best])]
        if not len(mutual):
            return labels
        allowed = np.array([partition.merge(*pair) for pair in evidence.pairs[mutual].tolist()], bool)

        refused = evidence.pairs[mutual[~allowed]]
        evidence.total[among(evidence.pairs, np.concatenate([refused, refused[:, ::-1]]))] = -np.inf
        kept, gone = evidence.pairs[mutual[allowed]].T
        into = np.arange(count)
        into[gone] = kept
        labels, sizes[kept] = into[labels], sizes[kept] + sizes[gone]
        evidence = evidence.only((favourite[first] >= 0) & (favourite[second] >= 0)).merged(into)


def _members(merged: Ints, evidence: _Evidence, threshold: float) -> Clusters:
    """In each cluster the least sure member leaves, until all reach the threshold."""
    count, sizes = len(merged), np.bincount(merged)
    confidence, member = np.ones(count), np.ones(count, bool)
    nodes = np.flatnonzero(sizes[merged] > 1)
    while len(nodes):
        node, other = evidence.pairs.T
        evidence = evidence.only(np.isin(node, nodes) & (member[other] | (merged[other] != merged[node])))
        fellows = np.bincount(merged, member).astype(np.int64) - 1
        by_cluster = evidence.summed(np.c_[evidence.pairs[:, 0], merged[evidence.pairs[:, 1]]])
        node, label = by_cluster.pairs.T
        own = label == merged[node]
        affinity = by_cluster.affinity((np.ones_like(node), np.where(own, fellows[label], sizes[label])))
        elsewhere = np.bincount(node[~own], np.exp(affinity[~own]), count)
        confidence[nodes] = 0
        confidence[node[own]] = 1 / (1 + (1 + elsewhere[node[own]]) * np.exp(-affinity[own]))

        weakest = nodes[_best_of_each(merged[nodes], -confidence[nodes])]
        leaving = weakest[confidence[weakest] < threshold - 1e-9]
        member[leaving] = False
        nodes = nodes[member[nodes] & np.isin(merged[nodes], merged[leaving])]
    lowest = np.full(count, count)
    np.minimum.at(lowest, merged[member], np.flatnonzero(member))
    return Clusters(np.where(member, lowest[merged], np.arange(count)), np.where(member, confidence, 1))


def _best_of_each(groups: Ints, values: Doubles) -> Ints:
    """The position of each group's largest value; of equal ones, the first."""
    order = np.argsort(-values, kind="stable")
    return order[first_rows(groups[order])]


def _logit(chance: Doubles | float) -> Doubles:
    with np.errstate(divide="ignore"):
        odds: Doubles = np.log(chance) - np.log1p(-chance)
    return odds
