"""Which pairs may be links together, and what that does to their probabilities."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import expit

from kgalign.evidence.belief import Belief
from kgalign.graph import Ints, Mask
from kgalign.numerics.compiling import kernel
from kgalign.numerics.pairs import Doubles, Pairs, best_per_group
from kgalign.resolve.agreement import disagreeing

_KEPT = 0.003
"""A less likely pair is a candidate in the next round only if some evidence proposes it again."""
_SWEEPS = 20
"""Enough for the messages to settle along a chain of rivals."""
_MAX_SCORE = 25.0
"""Scores are squeezed below this, so that a row's sum still holds its small terms."""
_NEGLIGIBLE = -7.0
"""A pair with a lower score takes under a thousandth from its rivals, and sits the sweeps out."""
_UNDERFLOW = 700.0
"""The exponential of more would not fit a double."""


class Assignment(NamedTuple):
    """For each pair: its probability, and the chance that its left node and its right node are free for it."""

    confidence: Doubles
    free: tuple[Doubles, Doubles]


@dataclass(frozen=True)
class Constraint(ABC):
    """Nodes whose links are not wanted, such as classes, are matched too, as evidence for the others. They are matched
    among themselves, so that they take no partner from a `linkable` one.

    Attributes:
        keys: See `agreement_keys`.
    """

    matchable: tuple[Mask, Mask]
    linkable: tuple[Mask, Mask]
    forbidden: Ints
    keys: Sequence[Ints] = ()
    within: ClassVar[bool]
    """Whether both sides are one graph. A pair then has its lower node on the left."""

    def allows(self, pairs: Pairs) -> Mask:
        """Which pairs can be links at all."""
        alike = self.linkable[0][pairs.left] == self.linkable[1][pairs.right]
        allowed: Mask = self.matchable[0][pairs.left] & self.matchable[1][pairs.right] & alike
        return allowed & ~pairs.among(self.forbidden) & ~self.disagree(pairs)

    def disagree(self, pairs: Pairs) -> Mask:
        """Which pairs differ where they must agree."""
        if not self.keys:
            return np.zeros(len(pairs), bool)
        return disagreeing(pairs.table + np.array([0, 0 if self.within else pairs.shape[0]]), self.keys)

    @abstractmethod
    def assign(self, pairs: Pairs, scores: Doubles) -> Assignment:
        """From each pair's log-odds on its own merits, its probability among the others."""

    @abstractmethod
    def belief(self, pairs: Pairs, confidence: Doubles) -> Belief:
        """The pairs that evidence should rest on."""


class OneToOne(Constraint):
    """Each node has at most one partner in the other graph."""

    within = False

    def assign(self, pairs: Pairs, scores: Doubles) -> Assignment:
        return assign(pairs, scores)

    def belief(self, pairs: Pairs, confidence: Doubles) -> Belief:
        likely = confidence > _KEPT
        return Belief.of(pairs[likely].table, confidence[likely], pairs.shape)


class Duplicates(Constraint):
    """A node may have any number of partners in its own graph. `clustering.cluster` makes the pairs consistent."""

    within = True

    def allows(self, pairs: Pairs) -> Mask:
        return super().allows(pairs) & (pairs.left < pairs.right)

    def assign(self, pairs: Pairs, scores: Doubles) -> Assignment:
        free = np.ones(len(pairs))
        return Assignment(expit(scores), (free, free))

    def belief(self, pairs: Pairs, confidence: Doubles) -> Belief:
        """Each node with one of its likeliest partners, so that a cluster counts by its members, not by its pairs."""
        likely = np.flatnonzero(confidence > _KEPT)
        # The same pair wins in every round, though not for being the easiest.
        preference = confidence[likely] + 0.1 * np.sin(pairs.left[likely] * 12.9898 + pairs.right[likely] * 78.233)
        ends = np.concatenate([side[likely] for side in pairs.sides])
        chosen = np.unique(np.tile(likely, 2)[best_per_group(ends, np.tile(preference, 2), 1)])
        one_way = Belief.of(pairs[chosen].table, confidence[chosen], pairs.shape)
        return Belief(one_way.matrix + one_way.transposed)


def assign(pairs: Pairs, scores: Doubles) -> Assignment:
    """Belief propagation for a partial one-to-one matching.

    A pair of score s has weight w = exp(s) against both of its nodes staying alone. With u the chance that the left
    node is free of its other pairs, and v that the right one is,

        u = 1 / (1 + sum of w v over the row's other pairs)
        v = 1 / (1 + sum of w u over the column's other pairs)

    and the pair's odds are w u v.
    """
    weights = 1 / (np.exp(np.minimum(-scores, _UNDERFLOW)) + np.exp(-_MAX_SCORE))
    lefts, rights = pairs.shape
    live = np.flatnonzero(scores > _NEGLIGIBLE)
    w, left, right = weights[live], pairs.left[live], pairs.right[live]
    live_u = _free(w, left, lefts)
    for _ in range(_SWEEPS):
        live_u = _free(w * _free(w * live_u, right, rights), left, lefts)
    u = np.zeros(len(pairs))
    u[live] = live_u
    v = _free(weights * u, pairs.right, rights)
    u = _free(weights * v, pairs.left, lefts)
    odds = weights * u * v
    return Assignment(odds / (1 + odds), (u, v))


@kernel(error_model="numpy")
def _free(claims: Doubles, nodes: Ints, count: int) -> Doubles:
    sums, free = np.zeros(count), np.empty_like(claims)
    for index in range(len(claims)):
        sums[np.uint64(nodes[index])] += claims[index]
    for index in range(len(claims)):
        free[index] = 1 / (1 + max(sums[np.uint64(nodes[index])] - claims[index], 0.0))
    return free
