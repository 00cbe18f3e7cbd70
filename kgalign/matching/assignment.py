"""Belief propagation for a partial one-to-one matching.

A pair of score s has weight w = exp(s) against both of its nodes staying alone. With u the chance that the left node
is free of its other pairs, and v that the right one is,

    u = 1 / (1 + sum of w v over the row's other pairs)
    v = 1 / (1 + sum of w u over the column's other pairs)

and the pair's odds are w u v.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kgalign.graph import Ints
from kgalign.matching.pairs import Pairs

Doubles = NDArray[np.float64]
SWEEPS = 20
MAX_SCORE = 25.0
"""Scores are squeezed below this, so that a row's sum still holds its small terms."""
_NEGLIGIBLE = -7.0
_UNDERFLOW = 700.0


class Assignment(NamedTuple):
    """For each pair: its probability, and u and v."""

    confidence: Doubles
    free: tuple[Doubles, Doubles]


def assign(pairs: Pairs, scores: Doubles, *, sweeps: int = SWEEPS) -> Assignment:
    """With no sweeps, columns do not compete: each row gets a softmax with "none", in the order of its scores."""
    weights = 1 / (np.exp(np.minimum(-scores, _UNDERFLOW)) + np.exp(-MAX_SCORE))
    lefts, rights = pairs.shape
    u, v = _free(weights, pairs.left, lefts), np.ones(len(pairs))
    if sweeps:
        live = np.flatnonzero(scores > _NEGLIGIBLE)
        w, left, right, live_u = weights[live], pairs.left[live], pairs.right[live], u[live]
        for _ in range(sweeps):
            live_u = _free(w * _free(w * live_u, right, rights), left, lefts)
        u[:], u[live] = 0, live_u
        v = _free(weights * u, pairs.right, rights)
        u = _free(weights * v, pairs.left, lefts)
    odds = weights * u * v
    return Assignment(odds / (1 + odds), (u, v))


@njit(cache=True, nogil=True, error_model="numpy")
def _free(claims: Doubles, nodes: Ints, count: int) -> Doubles:
    sums, free = np.zeros(count), np.empty_like(claims)
    for index in range(len(claims)):
        sums[np.uint64(nodes[index])] += claims[index]
    for index in range(len(claims)):
        free[index] = 1 / (1 + max(sums[np.uint64(nodes[index])] - claims[index], 0.0))
    return free
