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
from scipy import sparse
from scipy.sparse import csr_array

from kgalign.alignment import Correspondence
from kgalign.features.bags import counts
from kgalign.features.facts import Facts
from kgalign.graph import Floats, Ints
from kgalign.matching.kernels import sampled_product, top_of_product
from kgalign.matching.pairs import Belief, Pairs, Source

PROPOSALS = 12
_MAX_PROPOSING_PAIRS = 2500
_MIN_PROPOSING_RATE = 0.002
_KEY_AGREEMENT = 0.85


class Groups:
    """One graph's facts by (anchor, relation). The matrices are (nodes, groups) unless named otherwise."""

    def __init__(self, facts: Facts, anchors: int) -> None:
        nodes, relations, anchor = facts.table.T
        self.facts, kinds = facts, max(len(facts.relations), 1)
        codes, group, sizes = np.unique(anchor * kinds + relations, return_inverse=True, return_counts=True)
        self.anchor, self.relation = np.divmod(codes, kinds)
        self.size = sizes.astype(np.float32)
        shape = (facts.nodes, len(codes))
        per_anchor, per_relation = _repeats(nodes * anchors + anchor), _repeats(nodes * kinds + relations)
        self.members = counts(group, nodes, shape[::-1])
        self.by_anchor = counts(nodes, group, shape, per_anchor**-0.5)  # several ways to one anchor count as one
        self.by_relation = counts(nodes, group, shape, per_relation**-0.5)  # products are cosines, per relation
        self.to_anchors = counts(np.arange(len(codes)), self.anchor, (len(codes), anchors))
        self._shares = 1 / per_relation
        # Whether a relation gives nearly every node a value of its own.
        self.unique = np.bincount(self.relation, minlength=kinds) >= 0.9 * np.bincount(relations, minlength=kinds)

    def by_scarcity(self, mass: Floats) -> csr_array:
        """`by_anchor` over the root of the group's size, not counting other members that have found their partner."""
        nodes, groups = self.by_anchor.tocoo(copy=False).coords
        free = (self.members @ (1 - mass))[groups] + mass[nodes]
        return csr_array((self.by_anchor.data / np.sqrt(free), groups, self.by_anchor.indptr), self.by_anchor.shape)

    def comparable(self, anchor_mass: Floats) -> csr_array:
        """(nodes, relations) the share of a node's facts whose anchors could be seen to agree."""
        nodes, relations, anchors = self.facts.table.T
        return counts(nodes, relations, (self.facts.nodes, len(self.unique)), self._shares * anchor_mass[anchors])


class FactEvidence(Source):
    """What shared facts say for a pair, and differing facts against it."""

    def __init__(self, family: str, left: Facts, right: Facts, shared_anchors: int | None = None) -> None:
        """With `shared_anchors`, the graphs have that many anchors in common; without, anchors are their nodes."""
        self.family, self.shared_anchors = family, shared_anchors
        self.left, self.right = (Groups(facts, shared_anchors or facts.nodes) for facts in (left, right))

    def learn(self, belief: Belief) -> None:
        self.belief = belief
        left, right, matched = self.left, self.right, belief.matched
        if self.shared_anchors:
            anchors, masses = (
                sparse.eye_array(self.shared_anchors, format="csr"),
                [np.ones(self.shared_anchors, np.float32)] * 2,
            )
        else:
            anchors, masses = belief.matrix, list(belief.masses)
        self.groups = groups = (left.to_anchors @ anchors @ right.to_anchors.T).tocsr().astype(np.float32)
        first, second = groups.tocoo(copy=False).coords
        weight, width = groups.data, len(right.unique)
        codes, pool = np.unique(left.relation[first] * width + right.relation[second], return_inverse=True)
        self.relations = Pairs(*np.divmod(codes, width), (len(left.unique), width))

        def of_others(amounts: Floats) -> Floats:
            others: Floats = np.bincount(pool, weight * amounts)[pool] - weight * amounts
            return others

        # Counters agree by accident, so they get no credit in advance.
        serial = left.facts.serial[self.relations.left] | right.facts.serial[self.relations.right]
        hits = np.where(serial, 0, 0.1)[pool] + of_others(
            sampled_product(left.members, matched, right.members, groups)[:, 0]
        )
        q1 = hits / (1 + of_others((left.members @ matched.sum(1))[first]))
        q2 = hits / (1 + of_others((right.members @ matched.sum(0))[second]))
        strength = np.sqrt(np.clip(q1, 0, 0.98) * np.clip(q2, 0, 0.98)).astype(np.float32)
        sizes = left.size[first] * right.size[second]
        rate = strength / np.sqrt(sizes)
        self.weights = weight[:, None] * np.stack([np.log1p(300 * rate) / 3, strength], 1)
        useful = (sizes <= _MAX_PROPOSING_PAIRS) & (rate >= _MIN_PROPOSING_RATE)
        self.proposing = counts(first[useful], second[useful], groups.shape, (weight * np.sqrt(rate))[useful])

        self.comparable = left.comparable(masses[0]), right.comparable(masses[1])
        both = self.comparable[0].T.tocsr(), matched, self.comparable[1].T.tocsr()
        self.support = sampled_product(*both, self.relations.pattern)[:, 0]
        agreeing = sampled_product(left.by_relation.T.tocsr(), matched, right.by_relation.T.tocsr(), groups)[:, 0]
        self.agreement = np.bincount(pool, weight * agreeing, len(codes)) / (self.support + 3)
        surprise = np.where(self.agreement > 0.15, -np.log1p(-np.minimum(self.agreement, 0.98)), 0)
        self.surprise = np.stack([surprise, surprise * self._are_keys()], 1).astype(np.float32)
        self.surprise_avoided = weight[:, None] * self.surprise[pool]

    def propose(self) -> Ints:
        left, right = self.left.by_anchor, self.right.by_anchor
        forward = top_of_product(left, self.proposing, right, PROPOSALS)
        return np.concatenate([forward, top_of_product(right, self.proposing.T.tocsr(), left, PROPOSALS)[:, ::-1]])

    def compare(self, pairs: Pairs) -> dict[str, Floats]:
        sums = sampled_product(self.left.by_anchor, self.groups, self.right.by_anchor, pairs.pattern, self.weights)
        specific, reliable = np.log1p(sums).T
        left, right = self.left.by_scarcity(self.belief.masses[0]), self.right.by_scarcity(self.belief.masses[1])
        rare = np.log1p(5 * sampled_product(left, self.groups, right, pairs.pattern, self.weights[:, 1:])[:, 0])
        return {
            f"rare {self.family}s": rare,
            f"specific {self.family}s": specific,
            f"reliable {self.family}s": reliable,
        }

    def describe(self, pairs: Pairs) -> dict[str, Floats]:
        telling = self.surprise[:, 0] > 0
        relations = self.relations[telling].pattern
        possible = sampled_product(
            self.comparable[0], relations, self.comparable[1], pairs.pattern, self.surprise[telling]
        )
        avoided = sampled_product(
            self.left.by_relation, self.groups, self.right.by_relation, pairs.pattern, self.surprise_avoided
        )
        if not self.shared_anchors:
            adjacency = [side.by_anchor @ side.to_anchors for side in (self.left, self.right)]
            possible *= 1 - np.minimum(np.maximum(*self.belief.rivalling(adjacency, pairs)), 1)[:, None]
        conflict, key_conflict = np.log1p(np.maximum(possible - avoided, 0)).T
        return {
            f"conflicting {self.family}s": conflict,
            f"conflicting keys among {self.family}s": key_conflict,
            f"agreeing {self.family}s": np.log1p(avoided[:, 0]),
        }

    def correspondences(self) -> list[Correspondence]:
        """The relations that agree, best supported first; an edge's inverse is left out."""
        found = []
        for index in np.flatnonzero((self.agreement > 0.3) & (self.support >= 3)).tolist():
            left = self.left.facts.relations[self.relations.left[index]]
            right = self.right.facts.relations[self.relations.right[index]]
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
            whole = np.array([kind in ("text", "day", "edge") for _, kind in groups.facts.relations], bool)
            proved &= whole[relations] & groups.unique[relations]
        return proved.astype(np.float32)


def _repeats(codes: Ints) -> Floats:
    """How often each code occurs."""
    _, inverse, repeats = np.unique(codes, return_inverse=True, return_counts=True)
    return repeats[inverse].astype(np.float32)
