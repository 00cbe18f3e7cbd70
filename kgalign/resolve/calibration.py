"""The final scale of the scores, and the ceiling on confidence. Held-out seeds set them where they can."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kgalign.graph import Ints
from kgalign.numerics.pairs import Doubles, Pairs

_SHARPENINGS = (0.0, 1.5)
"""Offsets for the scores. A factor is not tried: seeds that the scorer has learned from would always favour it."""
_PRICE_OF_SHARPENING = 0.001
"""The squared error that a bolder scale must save, as a few hundred seeds are noisy."""
_LIKELY = 0.75
"""The links that a ceiling is checked on: those that the default threshold writes."""
_PRIOR_LINKS = 20
"""Imagined links that bear the ceiling out, so that one wrong seed does not lower it much."""


class Calibration(NamedTuple):
    factor: float = 1.0
    offset: float = 0.0
    ceiling: float = 1.0

    def scaled(self, scores: Doubles) -> Doubles:
        return scores * self.factor + self.offset


def capped(scale: Calibration, pairs: Pairs, confidence: Doubles, checks: Ints) -> Calibration:
    """Confidence is no higher than the links of held-out entities are right. Few of them leave it as it is.

    The scorer has learned from those very seeds, which flatters it. So two standard errors are added to its mistakes.
    """
    claims = _of_ends(pairs, checks) * (confidence > _LIKELY)
    right, wrong = (claims[kept].sum() for kept in (pairs.among(checks), ~pairs.among(checks)))
    ceiling = (right - 2 * np.sqrt(wrong) + _PRIOR_LINKS * scale.ceiling) / (claims @ confidence + _PRIOR_LINKS)
    return scale._replace(ceiling=min(float(ceiling), 1.0))


def sharpened(
    ceiling: float, pairs: Pairs, confidence_at: Callable[[Calibration], Doubles], checks: Ints
) -> Calibration:
    """The scale that gives the held-out entities the least squared error."""
    own, right = _of_ends(pairs, checks), pairs.among(checks)

    def tried(offset: float) -> tuple[float, Calibration]:
        confidence = confidence_at(scale := Calibration(offset=offset, ceiling=ceiling))
        scale = capped(scale, pairs, confidence, checks)
        error = float(own @ np.square(confidence * scale.ceiling - right)) / len(checks)
        return error + _PRICE_OF_SHARPENING * (offset > 0), scale

    return min(map(tried, _SHARPENINGS))[1]


def _of_ends(pairs: Pairs, checks: Ints) -> Doubles:
    """The share of each pair's two ends that are held out. Errors of partnerless nodes show only at the far end."""
    share: Doubles = np.mean([np.isin(nodes, own) for nodes, own in zip(pairs.sides, checks.T, strict=True)], 0)
    return share
