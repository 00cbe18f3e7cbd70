"""From the probabilities of pairs to clusters, weighing the pairs that speak against a merge with those for it.

Clusters are merged best first. The affinity of two is about the mean log-odds of the pairs between them, so one wrong
link cannot fuse two clusters whose other members plainly differ, and a third member can settle a doubtful pair.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, logit

from kgalign.alignment import no_pairs
from kgalign.graph import Ints
from kgalign.numerics.rows import pair_codes

_SUREST = 0.9999
"""No pair counts as surer than this, for or against."""
_UNLISTED = -4.0
"""The log-odds of a pair that was not even a candidate."""
_LISTED = 4
"""How many of its fellow members an entity can be relied on to have as candidates, however large the cluster."""
_REDUNDANCY = 0.8
"""The pairs between two clusters mostly repeat each other: n of them weigh as n ** (1 - this) would."""


class Rules(NamedTuple):
    """What holds whatever the evidence says. `apart` and `keys` outrank the rest.

    Attributes:
        together: (n, 2) the pairs that are known to be one thing.
        apart: (n, 2) those that are never in one cluster.
        sources: (nodes,) if given, a cluster has one member from a source, or one group of `duplicates`.
        keys: (n, 2) tables of node and value. Any two members that have values in a table have one in common.
    """

    together: Ints = no_pairs()
    apart: Ints = no_pairs()
    sources: Ints | None = None
    duplicates: Ints = no_pairs()
    keys: Sequence[Ints] = ()


class Clusters(NamedTuple):
    """For each node: the lowest node of its cluster, and the probability that it belongs there, or 1 if alone."""

    labels: Ints
    confidence: NDArray[np.float64]


def cluster(count: int, pairs: Ints, confidence: NDArray[np.float64], rules: Rules, threshold: float) -> Clusters:
    """Clusters of `count` nodes, in which every member's confidence reaches the threshold.

    >>> chain = np.array([[0, 1], [1, 2], [0, 2]])
    >>> cluster(3, chain, np.array([0.999, 0.9, 0.0001]), Rules(), 0.75).labels.tolist()
    [0, 0, 2]
    """
    given = np.concatenate([rules.together, rules.duplicates])
    component = _components(count, np.concatenate([given, pairs[confidence >= min(threshold, 0.5)]]))
    joinable = np.flatnonzero(np.bincount(component)[component] > 1)
    units = _Partition(joinable.tolist(), rules)
    for first, second in given.tolist():
        units.merge(first, second, same_source=True)
    unit_of = np.arange(count)
    unit_of[joinable] = [units.label[node] for node in joinable.tolist()]
    sizes = np.bincount(unit_of, minlength=count)

    inside = component[pairs[:, 0]] == component[pairs[:, 1]]
    weights = _log_odds(unit_of[pairs[inside]], confidence[inside])
    _agglomerate(units, weights, logit(threshold))
    members = _members(units, weights, threshold)

    labels, confidences = np.arange(count), np.ones(count)
    for own in members:
        labels[list(own)], confidences[list(own)] = min(own), list(own.values())
        if sizes[core := max(own, key=lambda unit: sizes[unit])] > 1:
            confidences[core] = 1  # the others joined a group that was given
    return Clusters(labels[unit_of], confidences[unit_of])


Weights = dict[int, dict[int, float]]


@dataclass
class _Group:
    """`units` counts a group of given links once. `values` holds, for each key, its members' sets of values."""

    nodes: list[int]
    units: int = 1
    sources: set[int] = field(default_factory=set)
    apart: set[int] = field(default_factory=set)
    values: dict[int, set[frozenset[int]]] = field(default_factory=dict)


class _Partition:
    """Groups of nodes, each labelled by its lowest, that are merged only as far as the rules allow."""

    def __init__(self, nodes: list[int], rules: Rules) -> None:
        self.label = {node: node for node in nodes}
        self.groups = {node: _Group([node]) for node in nodes}
        if rules.sources is not None:
            for node, source in zip(nodes, rules.sources[nodes].tolist(), strict=True):
                self.groups[node].sources.add(source)
        for node, others in _by_node(np.concatenate([rules.apart, rules.apart[:, ::-1]]), nodes).items():
            self.groups[node].apart = others
        for key, table in enumerate(rules.keys):
            for node, values in _by_node(table, nodes).items():
                self.groups[node].values[key] = {frozenset(values)}

    def merge(self, first: int, second: int, *, same_source: bool = False) -> bool:
        """Puts two nodes' groups together, if that is allowed. With `same_source`, they become one unit."""
        lower, higher = sorted((self.label[first], self.label[second]))
        kept, gone = self.groups[lower], self.groups[higher]
        if lower == higher or not kept.apart.isdisjoint(gone.nodes) or not _agree(kept, gone):
            return False
        if not same_source and kept.sources & gone.sources:
            return False
        self.label.update(dict.fromkeys(gone.nodes, lower))
        kept.nodes += gone.nodes
        kept.units += 0 if same_source else gone.units
        kept.sources |= gone.sources
        kept.apart |= gone.apart
        for key, values in gone.values.items():
            kept.values.setdefault(key, set()).update(values)
        del self.groups[higher]
        return True


def _agree(first: _Group, second: _Group) -> bool:
    shared = first.values.keys() & second.values.keys()
    return all(one & other for key in shared for one in first.values[key] for other in second.values[key])


def _by_node(table: Ints, nodes: list[int]) -> dict[int, set[int]]:
    found = defaultdict(set)
    for node, item in table[np.isin(table[:, 0], nodes)].tolist():
        found[node].add(item)
    return found


def _components(count: int, pairs: Ints) -> Ints:
    links = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(count, count))
    labels: Ints = connected_components(links, directed=False)[1]
    return labels


def _log_odds(pairs: Ints, confidence: NDArray[np.float64]) -> Weights:
    """Both ways round. Of a pair that is listed twice, the higher counts."""
    order = np.argsort(-confidence, kind="stable")
    pairs = np.sort(pairs[order], 1)
    distinct = np.unique(pair_codes(pairs), return_index=True)[1]
    odds = logit(confidence[order[distinct]].clip(1 - _SUREST, _SUREST))
    weights: Weights = defaultdict(dict)
    for (first, second), weight in zip(pairs[distinct].tolist(), odds.tolist(), strict=True):
        if first != second:
            weights[first][second] = weights[second][first] = weight
    return weights


def _affinity(total: float, listed: int, sizes: tuple[int, int]) -> float:
    """The log-odds that two clusters are one, from the `listed` pairs between them and their `total` log-odds."""
    expected = min(sizes[0] * sizes[1], _LISTED * math.sqrt(min(sizes)))
    return float((total + _UNLISTED * max(expected - listed, 0)) / max(expected, listed) ** _REDUNDANCY)


def _agglomerate(partition: _Partition, weights: Weights, least: float) -> None:
    """Merges the two clusters of the highest affinity, as long as that reaches `least`."""
    between = {unit: {other: (weight, 1) for other, weight in own.items()} for unit, own in weights.items()}

    def entry(first: int, second: int) -> tuple[float, int, int]:
        sizes = partition.groups[first].units, partition.groups[second].units
        return -_affinity(*between[first][second], sizes), min(first, second), max(first, second)

    queue = [entry(unit, other) for unit, own in weights.items() for other in own if unit < other]
    heapq.heapify(queue)
    while queue and -queue[0][0] >= least:
        best = heapq.heappop(queue)
        _, kept, gone = best
        if gone not in between.get(kept, ()) or entry(kept, gone) != best or not partition.merge(kept, gone):
            continue
        for other, (total, listed) in between.pop(gone).items():
            del between[other][gone]
            if other != kept:
                before = between[kept].get(other, (0, 0))
                between[kept][other] = between[other][kept] = total + before[0], listed + before[1]
        for other in between[kept]:
            heapq.heappush(queue, entry(kept, other))


def _members(partition: _Partition, weights: Weights, threshold: float) -> Iterable[dict[int, float]]:
    """Each cluster's units with their confidence. The least sure leaves, until all reach the threshold."""
    clusters = defaultdict(list)
    for unit in weights:
        clusters[partition.label[unit]].append(unit)
    for units in clusters.values():
        own = set(units)
        while len(own) > 1:
            confidences = {unit: _confidence(unit, own, partition, weights[unit]) for unit in sorted(own)}
            weakest = min(confidences, key=confidences.__getitem__)
            if confidences[weakest] >= threshold - 1e-9:
                yield confidences
                break
            own.remove(weakest)


def _confidence(unit: int, own: set[int], partition: _Partition, weights: dict[int, float]) -> float:
    """The chance of its `own` cluster, against being alone or in any other."""
    home = partition.label[unit]
    by_cluster = defaultdict(list)
    for other, weight in weights.items():
        if other in own or partition.label[other] != home:
            by_cluster[partition.label[other]].append(weight)
    at_home = by_cluster.pop(home, [])
    elsewhere = sum(
        math.exp(_affinity(sum(listed), len(listed), (1, partition.groups[label].units)))
        for label, listed in by_cluster.items()
    )
    return float(expit(_affinity(sum(at_home), len(at_home), (1, len(own) - 1)) - math.log1p(elsewhere)))
