"""The pairs that a review has yet to ask about, and the errors that are expected among them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgalign.graph import Ints, Mask
from kgalign.review.answers import Standing

_LEAST_REMAINING = 0.05
"""After a sure pair is rejected, a runner-up's chance grows twentyfold at most: the entity may have no partner."""


class Errors(NamedTuple):
    """By the confidences, how many of the links found are wrong, and how many true candidates are not linked."""

    wrong: float
    missed: float


class Questions:
    """One for each entity of the first graph that has an open candidate: its link, or else its best candidate.

    Attributes:
        pairs: (n, 2) left node, right node.
        confidence: (n,) as the pages show it.
        linked: (n,) which pairs are links.
        doubt: (n,) the chance that an answer changes the output: 1 - p for a link, and p for any other pair.
    """

    def __init__(self, standing: Standing) -> None:
        candidates, size = standing.scored.candidates, len(standing.scored.left)
        lefts = candidates.pairs[:, 0]
        may_lead = np.r_[True, (lefts[1:] != lefts[:-1]) | ~standing.open[:-1]]  # no open rival stands just above
        leading = np.flatnonzero(standing.open & may_lead[: len(lefts)])
        best = leading[np.diff(lefts[leading], prepend=-1) > 0]
        has_link = np.bincount(lefts[standing.chosen], minlength=size) > 0
        rows: Ints = np.r_[standing.chosen, best[~has_link[lefts[best]]]]
        self.pairs: Ints = candidates.pairs.take(rows, 0)
        self.confidence: NDArray[np.float64] = candidates.confidence[rows]
        self.linked: Mask = np.arange(len(rows)) < len(standing.chosen)

        # What was ruled out leaves its probability to the rest, so a runner-up comes soon after a rejection.
        settled = np.flatnonzero(~standing.open)
        ruled_out = np.bincount(lefts[settled], candidates.confidence[settled], size)
        chance = np.minimum(self.confidence / np.maximum(1 - ruled_out[self.pairs[:, 0]], _LEAST_REMAINING), 1)
        self.doubt: NDArray[np.float64] = np.where(self.linked, 1 - chance, chance)

        not_linked = candidates.confidence.sum() - ruled_out.sum() - self.confidence[self.linked].sum()
        gained = (chance - self.confidence)[~self.linked].sum()
        self.errors = Errors(float(self.doubt[self.linked].sum()), max(float(not_linked + gained), 0))

    def most_doubtful_first(self) -> Ints:
        return self.pairs[np.argsort(-self.doubt, kind="stable")]
