"""What no cluster may break, however its members came together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from kgalign.alignment import no_pairs
from kgalign.graph import Ints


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


@dataclass(slots=True)
class _Group:
    """`values` holds, for each key, the members' sets of values."""

    nodes: set[int]
    sources: set[int] = field(default_factory=set)
    apart: set[int] = field(default_factory=set)
    values: dict[int, set[frozenset[int]]] = field(default_factory=dict)


class Partition:
    """Groups of nodes that are merged only as far as the rules allow."""

    def __init__(self, nodes: list[int], rules: Rules) -> None:
        self.groups = {node: _Group({node}) for node in nodes}
        if rules.sources is not None:
            for node, source in zip(nodes, rules.sources[nodes].tolist(), strict=True):
                self.groups[node].sources.add(source)
        for node, others in _by_node(np.concatenate([rules.apart, rules.apart[:, ::-1]]), nodes).items():
            self.groups[node].apart = others
        for key, table in enumerate(rules.keys):
            for node, values in _by_node(table, nodes).items():
                self.groups[node].values[key] = {frozenset(values)}

    def merge(self, first: int, second: int, *, same_source: bool = False) -> bool:
        """Puts two nodes' groups together, if that is allowed."""
        gone, kept = sorted((self.groups[first], self.groups[second]), key=lambda group: len(group.nodes))
        if gone is kept or not kept.apart.isdisjoint(gone.nodes) or not _agree(kept, gone):
            return False
        if not same_source and kept.sources & gone.sources:
            return False
        self.groups.update(dict.fromkeys(gone.nodes, kept))
        kept.nodes |= gone.nodes
        kept.sources |= gone.sources
        kept.apart |= gone.apart
        for key, values in gone.values.items():
            kept.values.setdefault(key, set()).update(values)
        return True

    def labels(self, count: int) -> Ints:
        """For each of `count` nodes, the lowest node of its group."""
        labels, lowest = np.arange(count), dict[int, int]()
        nodes = sorted(self.groups)
        labels[nodes] = [lowest.setdefault(id(self.groups[node]), node) for node in nodes]
        return labels


def _agree(first: _Group, second: _Group) -> bool:
    shared = first.values.keys() & second.values.keys()
    return all(one & other for key in shared for one in first.values[key] for other in second.values[key])


def _by_node(table: Ints, nodes: list[int]) -> dict[int, set[int]]:
    found = defaultdict(set)
    for node, item in table[np.isin(table[:, 0], nodes)].tolist():
        found[node].add(item)
    return found
