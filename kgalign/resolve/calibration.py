"""The final scale of the scores, and the ceiling on confidence. Held-out seeds set them where they can."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kgalign.evidence.belief import SURE
from kgalign.graph import Ints
from kgalign.numerics.pairs import Doubles, Pairs

_SHARPENINGS = ((1.0, 0.0), (1.0, 1.5), (1.3, 1.5))
"""A factor and an offset for the scores."""
_PRICE_OF_SHARPENING = 0.002
"""The squared error that a bolder scale must save, as a few hundred seeds are noisy."""
_PRIOR_LINKS = 20
"""Imagined links that bear the ceiling out, so that one wrong seed does not lower it much."""


class Calibration(NamedTuple):
    factor: float = 1.0
    offset: float = 0.0
    ceiling: float = 1.0

    def scaled(self, scores: Doubles) -> Doubles:
        return scores * self.factor + self.offset


def capped(scale: Calibration, pairs: Pairs, confidence: Doubles, checks: Ints) -> Calibration:
    """Confidence is no higher than the sure links of held-out entities are right. Few of them leave it as it is."""
    sure = np.isin(pairs.left, checks[:, 0]) & (confidence > SURE)
    right = pairs[sure].among(checks).sum()
    ceiling = (right + _PRIOR_LINKS * scale.ceiling) / (confidence[sure].sum() + _PRIOR_LINKS)
    return scale._replace(ceiling=min(float(ceiling), 1.0))


def sharpened(
    ceiling: float, pairs: Pairs, confidence_at: Callable[[Calibration], Doubles], checks: Ints
) -> Calibration:
    """The scale that gives the held-out entities the least squared error."""
    own = np.isin(pairs.left, checks[:, 0])

    def tried(sharpening: tuple[float, float]) -> tuple[float, Calibration]:
        confidence = confidence_at(scale := Calibration(*sharpening, ceiling))
        scale = capped(scale, pairs, confidence, checks)
        error = np.square(confidence[own] * scale.ceiling - pairs[own].among(checks)).sum() / len(checks)
        return error + _PRICE_OF_SHARPENING * (sharpening != _SHARPENINGS[0]), scale

    return min(map(tried, _SHARPENINGS))[1]
