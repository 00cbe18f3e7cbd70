"""Evidence from shared facts, by one rule for edges and values.

A group is the n nodes that reach one anchor by one relation. When two anchors match, each pair of their groups is
evidence for the pairs of nodes inside it, at a rate of

    sqrt(q1 / n' * q2 / n)

where q1 is the share of the left group's matched nodes whose partner is in the right group, and q2 the reverse. Both
are pooled over all group pairs of the same two relations, leaving this one out. So it is learned which relations
correspond, and a fact counts for more the fewer nodes share it. Where two relations usually agree, a pair that has
both and does not agree has a conflict.
"""

import numpy as np
from scipy.sparse import csr_array

from kgalign.alignment import Correspondence
from kgalign.features.bags import counts, identity, presence
from kgalign.features.facts import Facts
from kgalign.graph import Floats, Ints
from kgalign.matching.assignment import Doubles
from kgalign.matching.kernels import Layers, positions, sampled_product, top_of_product
from kgalign.matching.pairs import Belief, Named, Pairs, Shortlists, Source
from kgalign.rows import places_in_runs

PROPOSALS = 16
_MAX_PROPOSING_PAIRS = 2500
_MIN_PROPOSING_RATE = 0.002
_KEY_AGREEMENT = 0.85
_NEGLIGIBLE_STRENGTH = 0.002
_RELATIONS_PER_ANCHOR = 256
"""Every group of an anchor is paired with every group of its partner, so only the commonest relations take part."""


class Groups:
    """One graph's facts by (anchor, relation).

    Attributes:
        by_anchor: (nodes, groups) membership, where several ways to one anchor count as one.
        by_relation: The same entries, scaled so that products are cosines, per relation.
        members: The transpose of `by_relation`.
        uses: (anchors, relations) with an entry for each group, in order.
        unique: Whether a relation gives nearly every node a value of its own.
    """

    def __init__(self, facts: Facts, anchors: int) -> None:
        self.relations, self.serial, kinds = facts.relations, facts.serial, max(len(facts.relations), 1)
        nodes, relations, anchor = _pairable(facts.table, (anchors, kinds)).T
        self.uses = counts(anchor, relations, (anchors, kinds))
        self.anchor, self.relation = self.uses.tocoo(copy=False).coords
        self.size = self.uses.data
        group, shape = positions(self.uses, anchor, relations), (facts.nodes, self.uses.nnz)
        self.by_anchor = counts(nodes, group, shape, _repeats(nodes, anchor, (facts.nodes, anchors)) ** -0.5)
        self.by_relation = counts(nodes, group, shape, _repeats(nodes, relations, (facts.nodes, kinds)) ** -0.5)
        self.members = self.by_relation.T.tocsr()
        self.unique = np.bincount(self.relation, minlength=kinds) >= 0.9 * np.bincount(relations, minlength=kinds)

    @property
    def to_anchors(self) -> csr_array:
        """(groups, anchors)"""
        return counts(np.arange(len(self.anchor)), self.anchor, (len(self.anchor), self.uses.shape[0]))

    def layers(self, mass: Floats) -> Layers:
        """`by_anchor` twice; that over the root of the group's size; and `by_relation`.

        The size does not count other members that have found their partner.
        """
        plain, groups = self.by_anchor.data, self.by_anchor.indices
        free = (presence(self.members) @ (1 - mass))[groups] + np.repeat(mass, np.diff(self.by_anchor.indptr))
        return Layers(self.by_anchor, np.stack([plain, plain, plain / np.sqrt(free), self.by_relation.data], 1))

    def comparable(self, anchor_mass: Floats) -> csr_array:
        """(nodes, relations) the share of a node's facts whose anchors could be seen to agree."""
        shape = len(self.relation), len(self.unique)
        return self.by_relation.power(2) @ counts(np.arange(shape[0]), self.relation, shape, anchor_mass[self.anchor])


class FactEvidence(Source):
    """What shared facts say for a pair, and differing facts against it."""

    def __init__(self, family: str, left: Facts, right: Facts, shared_anchors: int | None = None) -> None:
        """With `shared_anchors`, the graphs have that many anchors in common; without, anchors are their nodes."""
        self.family, self.shared_anchors = family, shared_anchors
        self.left, self.right = (Groups(facts, shared_anchors or facts.nodes) for facts in (left, right))
        self.adjacency = (
            [] if shared_anchors else [side.by_anchor @ side.to_anchors for side in (self.left, self.right)]
        )

    def learn(self, belief: Belief) -> None:
        self.belief = belief
        left, right, matched = self.left, self.right, belief.matched
        if self.shared_anchors:
            anchors, masses = identity(self.shared_anchors), [np.ones(self.shared_anchors, np.float32)] * 2
        else:
            anchors, masses = belief.matrix, list(belief.masses)
        groups = left.to_anchors @ (anchors @ right.to_anchors.T.tocsr())
        first, second = groups.tocoo(copy=False).coords
        self.relations = Pairs.of(left.uses.T.tocsr() @ (anchors @ right.uses))
        weight, pool = groups.data, positions(self.relations.pattern, left.relation[first], right.relation[second])

        def pooled(amounts: Floats) -> Doubles:
            return np.bincount(pool, amounts, len(self.relations))

        def of_others(amounts: Floats) -> Floats:
            own = weight * amounts
            others: Floats = pooled(own).astype(np.float32)[pool] - own
            return others

        members = [
            Layers(side.members, np.c_[presence(side.members).data, side.members.data]) for side in (left, right)
        ]
        shared, agreeing = sampled_product(members[0], matched, members[1], groups)
        # Counters agree by accident, so they get no credit in advance.
        serial = left.serial[self.relations.left] | right.serial[self.relations.right]
        hits = np.where(serial, 0, np.float32(0.1))[pool] + of_others(shared)
        strength = np.ones_like(hits)
        for side, own, mass in ((left, first, matched.sum(1)), (right, second, matched.sum(0))):
            strength *= np.sqrt(np.clip(hits / (1 + of_others((presence(side.members) @ mass)[own])), 0, 0.98))

        self.comparable = left.comparable(masses[0]), right.comparable(masses[1])
        both = self.comparable[0].T.tocsr() @ (matched @ self.comparable[1])
        self.support = self.relations.sample(both)
        self.agreement = pooled(weight * agreeing) / (self.support + 3)
        surprise = np.where(self.agreement > 0.15, -np.log1p(-np.minimum(self.agreement, 0.98)), 0)
        self.surprise = np.stack([surprise, surprise * self._are_keys()], 1).astype(np.float32)

        kept = np.flatnonzero((strength > _NEGLIGIBLE_STRENGTH) | (surprise > 0)[pool])
        first, second, weight, pool, strength = (array[kept] for array in (first, second, weight, pool, strength))
        sizes = left.size[first] * right.size[second]
        rate = strength / np.sqrt(sizes)
        layers = np.c_[np.log1p(300 * rate) / 3, strength, strength, self.surprise[pool]]
        layers *= weight[:, None]
        pointers = np.searchsorted(kept, groups.indptr).astype(np.int32)
        self.groups = Layers(csr_array((weight, second, pointers), groups.shape), layers)
        useful = (sizes <= _MAX_PROPOSING_PAIRS) & (rate >= _MIN_PROPOSING_RATE)
        self.proposing = counts(first[useful], second[useful], groups.shape, (weight * np.sqrt(rate))[useful])

    def propose(self) -> Shortlists:
        left, right = self.left.by_anchor, self.right.by_anchor
        return Shortlists(
            top_of_product(left, self.proposing, right.T.tocsr(), PROPOSALS),
            top_of_product(right, self.proposing.T.tocsr(), left.T.tocsr(), PROPOSALS),
        )

    def features(self, pairs: Pairs) -> tuple[Named, Named]:
        left, right = self.left.layers(self.belief.masses[0]), self.right.layers(self.belief.masses[1])
        specific, reliable, rare, *avoided = sampled_product(left, self.groups, right, pairs.pattern)
        telling = self.surprise[:, 0] > 0
        surprises = Layers(self.relations[telling].pattern, self.surprise[telling])
        possible = sampled_product(self.comparable[0], surprises, self.comparable[1], pairs.pattern)
        if self.adjacency:
            possible *= 1 - np.minimum(np.maximum(*self.belief.rivalling(self.adjacency, pairs)), 1)
        conflict, key_conflict = np.log1p(np.maximum(possible - avoided, 0))
        compared = {"rare": np.log1p(5 * rare), "specific": np.log1p(specific), "reliable": np.log1p(reliable)}
        context = {"conflicting": conflict, "conflicting keys among": key_conflict, "agreeing": np.log1p(avoided[0])}
        return self._named(compared), self._named(context)

    def correspondences(self) -> list[Correspondence]:
        """The relations that agree, best supported first; an edge's inverse is left out."""
        found = []
        for index in np.flatnonzero((self.agreement > 0.3) & (self.support >= 3)).tolist():
            left = self.left.relations[self.relations.left[index]]
            right = self.right.relations[self.relations.right[index]]
            if left.kind == right.kind and left.path and not left.path[0].startswith("^"):
                agreement = min(self.agreement[index] * (self.support[index] + 3) / self.support[index], 1)
                found.append(
                    Correspondence(left.path, right.path, left.kind, float(agreement), round(self.support[index]))
                )
        return sorted(found, key=lambda each: -each.agreement * each.support)

    def _named(self, features: Named) -> Named:
        return {f"{name} {self.family}s": values for name, values in features.items()}

    def _are_keys(self) -> Floats:
        """Relation pairs whose whole values are unique to a node and nearly always agree."""
        proved = self.agreement > _KEY_AGREEMENT
        for groups, relations in zip((self.left, self.right), self.relations.sides, strict=True):
            whole = np.array([kind in ("text", "day", "edge") for _, kind in groups.relations], bool)
            proved &= whole[relations] & groups.unique[relations]
        return proved.astype(np.float32)


def _pairable(table: Ints, shape: tuple[int, int]) -> Ints:
    """The facts whose relation is among the commonest at their anchor."""
    _, relations, anchors = table.T
    uses = counts(anchors, relations, shape)
    if np.diff(uses.indptr).max(initial=0) <= _RELATIONS_PER_ANCHOR:
        return table
    anchor, relation = uses.tocoo(copy=False).coords
    order = np.lexsort([-np.bincount(relations)[relation], anchor])
    kept = np.zeros(uses.nnz, bool)
    kept[order] = places_in_runs(anchor) < _RELATIONS_PER_ANCHOR
    rows: Ints = table[kept[positions(uses, anchors, relations)]]
    return rows


def _repeats(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Floats:
    """How often each (row, column) occurs."""
    matrix = counts(rows, columns, shape)
    repeats: Floats = matrix.data[positions(matrix, rows, columns)]
    return repeats
