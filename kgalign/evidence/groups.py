"""One graph's facts in groups: the nodes that reach one target by one relation."""

import numpy as np
from scipy.sparse import csr_array

from kgalign.evidence.facts import Facts
from kgalign.graph import Floats, Ints
from kgalign.numerics.kernels import Layers, positions
from kgalign.numerics.matrices import counts, presence
from kgalign.numerics.rows import places_in_runs

_RELATIONS_PER_ANCHOR = 256
"""Every group of a target is paired with every group of its partner, so only the commonest relations take part."""


class Groups:
    """Groups are numbered by target, and then by relation.

    Attributes:
        by_target: (nodes, groups) membership, where several ways to one target count as one.
        by_relation: The same entries, scaled so that products are cosines, per relation.
        members: The transpose of `by_relation`.
        uses: (targets, relations) with an entry for each group, in order.
        unique: Whether a relation gives nearly every node a value of its own.
    """

    def __init__(self, facts: Facts) -> None:
        targets = facts.targets
        self.relations, self.bookkeeping, kinds = facts.relations, facts.bookkeeping, max(len(facts.relations), 1)
        nodes, relations, target = _pairable(facts.table, (targets, kinds)).T
        self.uses = counts(target, relations, (targets, kinds))
        self.target, self.relation = self.uses.tocoo(copy=False).coords
        self.size = self.uses.data
        group, shape = positions(self.uses, target, relations), (facts.nodes, self.uses.nnz)
        self.by_target = counts(nodes, group, shape, _repeats(nodes, target, (facts.nodes, targets)) ** -0.5)
        self.by_relation = counts(nodes, group, shape, _repeats(nodes, relations, (facts.nodes, kinds)) ** -0.5)
        self.members = self.by_relation.T.tocsr()
        self.unique = np.bincount(self.relation, minlength=kinds) >= 0.9 * np.bincount(relations, minlength=kinds)

    @property
    def to_targets(self) -> csr_array:
        """(groups, targets)"""
        return counts(np.arange(len(self.target)), self.target, (len(self.target), self.uses.shape[0]))

    def totals(self, values: Floats) -> Floats:
        """The sum of each group's members' values."""
        sums: Floats = presence(self.members) @ values
        return sums

    def layers(self, mass: Floats) -> Layers:
        """`by_target` twice; that over the root of the group's size; and `by_relation`.

        The size does not count other members that have found their partner.
        """
        plain, groups = self.by_target.data, self.by_target.indices
        free = self.totals(1 - mass)[groups] + np.repeat(mass, np.diff(self.by_target.indptr))
        return Layers(self.by_target, np.stack([plain, plain, plain / np.sqrt(free), self.by_relation.data], 1))

    def comparable(self, target_mass: Floats) -> csr_array:
        """(nodes, relations) the share of a node's facts whose targets could be seen to agree."""
        shape = len(self.relation), len(self.unique)
        return self.by_relation.power(2) @ counts(np.arange(shape[0]), self.relation, shape, target_mass[self.target])


def _pairable(table: Ints, shape: tuple[int, int]) -> Ints:
    """The facts whose relation is among the commonest at their target."""
    _, relations, targets = table.T
    uses = counts(targets, relations, shape)
    if np.diff(uses.indptr).max(initial=0) <= _RELATIONS_PER_ANCHOR:
        return table
    target, relation = uses.tocoo(copy=False).coords
    order = np.lexsort([-np.bincount(relations)[relation], target])
    kept = np.zeros(uses.nnz, bool)
    kept[order] = places_in_runs(target) < _RELATIONS_PER_ANCHOR
    rows: Ints = table[kept[positions(uses, targets, relations)]]
    return rows


def _repeats(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Floats:
    """How often each (row, column) occurs."""
    matrix = counts(rows, columns, shape)
    repeats: Floats = matrix.data[positions(matrix, rows, columns)]
    return repeats
