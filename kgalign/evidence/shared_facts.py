"""Evidence from shared facts, by one rule for edges and values.

A group is the n nodes that reach one target by one relation. When two targets match, each pair of their groups is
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
from kgalign.evidence.belief import Belief
from kgalign.evidence.facts import Facts
from kgalign.evidence.groups import Groups
from kgalign.evidence.source import Described
from kgalign.graph import Floats
from kgalign.numerics.kernels import Indices, Layers, positions, sampled_product, sums, top_of_product
from kgalign.numerics.matrices import entries, identity, presence, with_values
from kgalign.numerics.pairs import Pairs, Shortlists

PROPOSALS = 16
"""Candidates for each node. Shared facts rank coarsely, so there are more than a view proposes."""
_MAX_PROPOSING_PAIRS = 2500
"""A fact that makes more pairs, such as a country, costs much and singles out nothing."""
_MIN_PROPOSING_RATE = 0.002
"""Nor does one whose pairs are matches less often than this."""
_KEY_AGREEMENT = 0.85
"""Predicates that agree on this share of the links count as keys."""
_NEGLIGIBLE_STRENGTH = 0.002
"""Weaker correspondences are dropped, which keeps the products sparse."""


class SharedFacts:
    """The facts of both graphs, which are "edges" or "values". The targets of values are the same in both."""

    def __init__(self, what: str, left: Facts, right: Facts) -> None:
        self.what, self.left, self.right = what, Groups(left), Groups(right)
        self.keys = left.targets if what == "values" else None
        self.adjacency = [] if self.keys else [side.by_target @ side.to_targets for side in (self.left, self.right)]

    def fit(self, belief: Belief) -> "FactEvidence":
        return FactEvidence(self, belief)


class FactEvidence:
    """What shared facts say for a pair, and differing facts against it."""

    def __init__(self, facts: SharedFacts, belief: Belief) -> None:
        self.facts, self.belief = facts, belief
        left, right = self.left, self.right = facts.left, facts.right
        if facts.keys:
            targets, masses = identity(facts.keys), [np.ones(facts.keys, np.float32)] * 2
        else:
            targets, masses = belief.targets.matrix, list(belief.targets.masses)
        self.relations = Pairs.of(left.uses.T.tocsr() @ (targets @ right.uses))
        self.comparable = left.comparable(masses[0]), right.comparable(masses[1])
        self.support = self.relations.sample(self.comparable[0].T.tocsr() @ (belief.matched @ self.comparable[1]))

        groups, pool, strength = self._pool(left.to_targets @ (targets @ right.to_targets.T.tocsr()))
        first, second = groups.tocoo(copy=False).coords
        weight, sizes = groups.data, left.size[first] * right.size[second]
        rate = strength / np.sqrt(sizes)
        self.groups = Layers(groups, np.c_[np.log1p(300 * rate) / 3, strength, strength, self.surprise[pool]])
        self.groups.values[:] *= weight[:, None]
        useful = (sizes <= _MAX_PROPOSING_PAIRS) & (rate >= _MIN_PROPOSING_RATE)
        self.proposing = entries(with_values(groups, weight * np.sqrt(rate)), useful)

    def _pool(self, groups: csr_array) -> tuple[csr_array, Indices, Floats]:
        """Learn how far relations agree, from the pairs of groups whose targets match.

        Gives the pairs that matter, the place of each among `relations`, and its sqrt(q1 * q2).
        """
        left, right, matched, count = self.left, self.right, self.belief.matched, len(self.relations)
        first, second = groups.tocoo(copy=False).coords
        weight, pool = groups.data, positions(self.relations.pattern, left.relation[first], right.relation[second])

        def of_others(amounts: Floats) -> Floats:
            amounts *= weight
            return np.subtract(sums(amounts, pool, count)[pool], amounts, out=amounts)

        sides = [Layers(side.members, np.c_[presence(side.members).data, side.members.data]) for side in (left, right)]
        shared, agreeing = sampled_product(sides[0], matched, sides[1], groups)
        self.agreement = sums(weight * agreeing, pool, count) / (self.support + 3)
        surprise = np.where(self.agreement > 0.15, -np.log1p(-np.minimum(self.agreement, 0.98)), 0)
        self.surprise = np.stack([surprise, surprise * self._are_keys()], 1)

        # Row numbers and dates of entry agree by accident, so they get no credit in advance.
        bookkeeping = left.bookkeeping[self.relations.left] | right.bookkeeping[self.relations.right]
        hits, strength = of_others(shared), np.ones_like(weight)
        hits += np.where(bookkeeping, 0, np.float32(0.1))[pool]
        for side, own, mass in ((left, first, matched.sum(1)), (right, second, matched.sum(0))):
            strength *= np.sqrt(np.clip(hits / (1 + of_others(side.totals(mass)[own])), 0, 0.98))
        kept = (strength > _NEGLIGIBLE_STRENGTH) | (surprise > 0)[pool]
        return entries(groups, kept), pool[kept], strength[kept]

    def propose(self) -> Shortlists:
        left, right = self.left.by_target, self.right.by_target
        return Shortlists(
            top_of_product(left, self.proposing, right.T.tocsr(), PROPOSALS),
            top_of_product(right, self.proposing.T.tocsr(), left.T.tocsr(), PROPOSALS),
        )

    def describe(self, pairs: Pairs) -> Described:
        left, right = self.left.layers(self.belief.masses[0]), self.right.layers(self.belief.masses[1])
        specific, reliable, rare, *avoided = sampled_product(left, self.groups, right, pairs.pattern)
        del left, right
        telling = self.surprise[:, 0] > 0
        surprises = Layers(self.relations[telling].pattern, self.surprise[telling])
        possible = sampled_product(self.comparable[0], surprises, self.comparable[1], pairs.pattern)
        if self.facts.adjacency:
            possible *= 1 - np.minimum(np.maximum(*self.belief.rivalling(self.facts.adjacency, pairs)), 1)
        conflict, key_conflict = np.log1p(np.maximum(possible - avoided, 0))
        compared = {"rare": np.log1p(5 * rare), "specific": np.log1p(specific), "reliable": np.log1p(reliable)}
        context = {"conflicting": conflict, "conflicting keys among": key_conflict, "agreeing": np.log1p(avoided[0])}
        return {f"{name} {self.facts.what}": values for name, values in (compared | context).items()}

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

    def _are_keys(self) -> Floats:
        """Relation pairs whose whole values are unique to a node and nearly always agree."""
        proved = self.agreement > _KEY_AGREEMENT
        for groups, relations in zip((self.left, self.right), self.relations.sides, strict=True):
            whole = np.array([kind in ("text", "day", "edge") for _, kind in groups.relations], bool)
            proved &= whole[relations] & groups.unique[relations]
        return proved.astype(np.float32)
