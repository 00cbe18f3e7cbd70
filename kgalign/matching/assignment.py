"""Belief propagation for a partial one-to-one matching.

A pair of score s has weight w = exp(s) against both of its nodes staying alone. With u the chance that the left node
is free of its other pairs, and v that the right one is,

    u = 1 / (1 + sum of w v over the row's other pairs)
    v = 1 / (1 + sum of w u over the column's other pairs)

and the pair's odds are w u v.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgalign.graph import Ints
from kgalign.matching.pairs import Pairs

Doubles = NDArray[np.float64]
SWEEPS = 20
MAX_SCORE = 25.0
"""Scores are squeezed below this, so that a row's sum still holds its small terms."""
_NEGLIGIBLE = -7.0


class Assignment(NamedTuple):
    """For each pair: its probability, and the log of u and of v."""

    confidence: Doubles
    free: tuple[Doubles, Doubles]


def assign(pairs: Pairs, scores: Doubles, *, sweeps: int = SWEEPS) -> Assignment:
    """With no sweeps, columns do not compete: each row gets a softmax with "none", in the order of its scores."""
    weights = np.exp(scores - np.logaddexp(0, scores - MAX_SCORE))
    u, v = _free(weights, pairs.left), np.ones(len(pairs))
    if sweeps:
        live = scores > _NEGLIGIBLE
        w, left, right, live_u = weights[live], pairs.left[live], pairs.right[live], u[live]
        for _ in range(sweeps):
            live_u = _free(w * _free(w * live_u, right), left)
        u[:], u[live] = 0, live_u
        v = _free(weights * u, pairs.right)
        u = _free(weights * v, pairs.left)
    odds = weights * u * v
    return Assignment(odds / (1 + odds), (np.log(u), np.log(v)))


def _free(claims: Doubles, nodes: Ints) -> Doubles:
    others: Doubles = np.maximum(np.bincount(nodes, claims)[nodes] - claims, 0)
    return 1 / (1 + others)
