"""Starting from an earlier run on much the same graphs. Its links are then weighed again like any others."""

from dataclasses import replace

import numpy as np

from kgalign.alignment import Alignment
from kgalign.evidence.belief import MATCHED, Belief
from kgalign.known import renumbered
from kgalign.numerics.pairs import touching
from kgalign.numerics.rows import among
from kgalign.resolve.problem import Problem
from kgalign.resolve.state import State

_FREE_SETTINGS = ("threshold", "many", "device", "memory_limit", "random_seed")
"""They do not change what the scorer sees."""


def resumed(state: State, previous: Alignment, problem: Problem) -> State:
    """The state after a first round, with the earlier run's likely pairs and, if that still fits, its scorer."""
    as_before = replace(problem.settings, **{name: getattr(previous.settings, name) for name in _FREE_SETTINGS})
    scorer = state.scorer.restored(previous.fitted) if as_before == previous.settings else state.scorer
    state = replace(state, scorer=scorer, adapting=not scorer.correction)
    if problem.constraint.within:  # no pair competes with another, so the first round has found them all again
        return state

    likely = previous.candidates.confidence > MATCHED
    pairs = renumbered(previous.candidates.pairs[likely], previous.graphs, problem.graphs)
    kept = (pairs >= 0).all(1) & ~touching(pairs, state.given.links)
    kept &= ~among(pairs, problem.known.forbidden)
    earlier = Belief.of(pairs[kept], previous.candidates.confidence[likely][kept], problem.shape)

    found = state.latest.matrix.tocoo()
    own = np.stack(found.coords, 1).astype(np.int64)
    new = ~touching(own, pairs[kept])
    latest = Belief(earlier.matrix + Belief.of(own[new], found.data[new], problem.shape).matrix)
    return replace(state, latest=latest, belief=latest.at_least(state.floor))
