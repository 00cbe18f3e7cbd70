"""Which pairs may be links together, and what that does to their probabilities."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from kgalign.graph import Ints, Mask
from kgalign.numerics.compiling import kernel
from kgalign.numerics.pairs import Doubles, Pairs

_SWEEPS = 20
_MAX_SCORE = 25.0
"""Scores are squeezed below this, so that a row's sum still holds its small terms."""
_NEGLIGIBLE = -7.0
_UNDERFLOW = 700.0


class Assignment(NamedTuple):
    """For each pair: its probability, and the chance that its left node and its right node are free for it."""

    confidence: Doubles
    free: tuple[Doubles, Doubles]


class Constraint(Protocol):
    def allows(self, pairs: Pairs) -> Mask:
        """Which pairs can be links at all."""

    def assign(self, pairs: Pairs, scores: Doubles) -> Assignment:
        """From each pair's log-odds on its own merits, its probability among the others."""


@dataclass(frozen=True)
class OneToOne:
    """Each node has at most one partner.

    Nodes whose links are not wanted, such as classes, are matched too, as evidence for the others. They are matched
    among themselves, so that they take no partner from a `linkable` one.
    """

    matchable: tuple[Mask, Mask]
    linkable: tuple[Mask, Mask]
    forbidden: Ints

    def allows(self, pairs: Pairs) -> Mask:
        alike = self.linkable[0][pairs.left] == self.linkable[1][pairs.right]
        allowed: Mask = self.matchable[0][pairs.left] & self.matchable[1][pairs.right] & alike
        return allowed & ~pairs.among(self.forbidden)

    def assign(self, pairs: Pairs, scores: Doubles) -> Assignment:
        return assign(pairs, scores)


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
