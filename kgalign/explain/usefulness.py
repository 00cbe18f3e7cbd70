"""Which pairs are most worth a person's time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgalign.alignment import Alignment
from kgalign.graph import Ints
from kgalign.numerics.rows import largest

_LEAST_LEFT = 0.05


def by_usefulness(proposed: Alignment, reviewed: Alignment, count: int) -> Ints:
    """Undecided pairs: doubted seeds, then `count` candidates by the chance that an answer changes the output.

    That chance is 1 - p for a link, and p for any other pair. Where review has ruled out some of an entity's
    candidates, the rest share their probability, so the runner-up comes soon after a rejection.
    """
    pairs, confidence = reviewed.candidates.pairs, reviewed.candidates.confidence

    def mass(alignment: Alignment) -> NDArray[Any]:
        return np.bincount(alignment.candidates.pairs[:, 0], alignment.candidates.confidence, len(proposed.left))

    left_over = np.maximum(1 - mass(proposed) + mass(reviewed), _LEAST_LEFT)
    chance = np.minimum(confidence / left_over[pairs[:, 0]], 1)
    chosen = reviewed.chosen()
    chance[chosen] = 1 - chance[chosen]
    return np.concatenate([reviewed.doubted, pairs[largest(chance, count)]])
