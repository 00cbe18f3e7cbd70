"""What the rounds do with seeds: rely on most, hold some out as a check, and doubt those that look wrong."""

import numpy as np

from kgalign.alignment import no_pairs
from kgalign.graph import Ints
from kgalign.known import Known
from kgalign.matching.assignment import Doubles
from kgalign.matching.pairs import SURE, Pairs, touching

ENOUGH_SEEDS = 200
"""With fewer, none can be spared."""

_HELD_OUT_RANGE = (300, 1500)
_BONUS = 20.0
_REJECTED = 0.01
_PRIOR_LINKS = 20


class Trust:
    """`fixed` are the seeds and anchors that the matching is told; it must find those `held_out` by itself."""

    def __init__(self, known: Known, share: float, random: np.random.Generator) -> None:
        self.seeds = known.seeds
        count = min(int(np.clip(len(self.seeds) * share, *_HELD_OUT_RANGE)), len(self.seeds) // 2)
        self.held_out, told = np.split(
            random.permutation(self.seeds), [count if len(self.seeds) >= ENOUGH_SEEDS else 0]
        )
        self.fixed = np.concatenate([told, known.anchors])
        self.doubted = no_pairs()

    @property
    def checks(self) -> Ints:
        """The held-out seeds that are not in doubt."""
        return self.held_out[~touching(self.held_out, self.doubted)]

    def reveal(self) -> None:
        """Tell the matching the held-out seeds too."""
        self.fixed, self.held_out = np.concatenate([self.fixed, self.held_out]), no_pairs()

    def favour(self, pairs: Pairs, scores: Doubles) -> Doubles:
        """The scores, with the fixed pairs made all but certain."""
        return np.where(pairs.among(self.fixed) & ~pairs.among(self.doubted), np.maximum(scores, 0) + _BONUS, scores)

    def review(self, pairs: Pairs, unfavoured: Doubles) -> None:
        """Doubt the seeds that the confidence without favour rejects for a sure other partner.

        Rejecting a held-out seed may as well be the run's own mistake, which it must learn from. So these are doubted
        only if the fixed seeds, which shape their surroundings, are rejected about as often.
        """
        rejected = np.append(unfavoured, 0)[pairs.find(self.seeds)] < _REJECTED
        rejected &= touching(self.seeds, pairs[unfavoured > SURE].table)
        held_out = touching(self.seeds, self.held_out)
        if held_out.any() and rejected[held_out].mean() > 2 * rejected[~held_out].mean():
            rejected &= ~held_out
        self.doubted = self.seeds[rejected]

    def error(self, pairs: Pairs, confidence: Doubles) -> float:
        """The squared error of the held-out entities' confidences, per entity."""
        own = np.isin(pairs.left, self.checks[:, 0])
        return float(np.square(confidence[own] - pairs[own].among(self.checks)).sum() / len(self.checks))

    def ceiling(self, pairs: Pairs, confidence: Doubles, expected: float) -> float:
        """How right the sure links of held-out entities are for their confidence; `expected` where there are few."""
        sure = np.isin(pairs.left, self.checks[:, 0]) & (confidence > SURE)
        right = pairs[sure].among(self.checks).sum()
        return min(float((right + _PRIOR_LINKS * expected) / (confidence[sure].sum() + _PRIOR_LINKS)), 1.0)
