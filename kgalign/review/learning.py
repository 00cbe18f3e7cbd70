"""Correcting a run's confidences from a few answers.

The correction is a Bayesian logistic regression over the candidates' features and the kinds of their two ends. The
run's own log-odds are its offset, and its prior is no correction at all.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgalign.alignment import Alignment
from kgalign.graph import Ints
from kgalign.numerics.rows import pair_codes
from kgalign.review.answers import Answers, Standing

Doubles = NDArray[np.float64]

_SUREST = 0.999
_SHIFT_SPREAD, _SLOPE_SPREAD, _FEATURES_SPREAD, _KIND_SPREAD = 1.5, 0.3, 2.0, 2.0
_MOST_KIND_PAIRS = 40
_NEWTON_STEPS = 30
_ROWS_AT_ONCE = 50_000


class Correction(NamedTuple):
    weights: Doubles
    covariance: Doubles


class Learner:
    """`kinds` has, for each graph, a number for each node's kind."""

    def __init__(self, proposed: Alignment, kinds: Sequence[Ints]) -> None:
        self.proposed, candidates = proposed, proposed.candidates
        pairs = candidates.pairs
        self._by_code = np.argsort(pair_codes(pairs))
        self._codes = pair_codes(pairs)[self._by_code]
        self._confidence = candidates.confidence.clip(1 - _SUREST, _SUREST)
        self._log_odds = np.log(self._confidence / (1 - self._confidence))
        best = np.flatnonzero(np.diff(pairs[:, 0], prepend=-1))[:: max(len(pairs) // 100_000, 1)]
        self._features = [
            (values, values[best].mean(), values[best].std())
            for values in candidates.features.values()
            if len(best) and values[best].std() > 0
        ]
        self._kind_pairs = pair_codes(np.column_stack([kinds[0][pairs[:, 0]], kinds[1][pairs[:, 1]]]))
        codes, counts = np.unique(self._kind_pairs[best], return_counts=True)
        self._common_kind_pairs = codes[np.argsort(-counts)[: _MOST_KIND_PAIRS if len(codes) > 1 else 0]]

    def rows(self, pairs: Ints) -> Ints:
        """The positions among the candidates of those pairs that are candidates."""
        codes = pair_codes(pairs)
        places = np.searchsorted(self._codes, codes)
        inside = places < len(self._codes)
        return np.asarray(self._by_code[places[inside][self._codes[places[inside]] == codes[inside]]])

    def fit(self, answers: Answers) -> Correction:
        accepted, rejected = self.rows(answers.accepted), self.rows(answers.rejected)
        rows = np.r_[accepted, rejected]
        truth = np.arange(len(rows)) < len(accepted)
        design = self._design(rows)
        weights = np.zeros(design.shape[1])
        for _ in range(_NEWTON_STEPS):
            chance = _sigmoid(self._log_odds[rows] + design @ weights)
            precision = np.eye(len(weights)) + design.T * (chance * (1 - chance)) @ design
            step = np.linalg.solve(precision, design.T @ (truth - chance) - weights)
            weights += step / max(float(np.linalg.norm(step)), 1)
        return Correction(weights, np.linalg.inv(precision).astype(float))

    def confidence(self, answers: Answers) -> Doubles:
        """A corrected confidence for every candidate."""
        weights = self.fit(answers).weights
        candidates = self.proposed.candidates
        blocks = np.array_split(np.arange(len(candidates.pairs)), len(candidates.pairs) // _ROWS_AT_ONCE + 1)
        shift = np.concatenate([self._design(rows) @ weights for rows in blocks])
        is_open = Standing(self.proposed, answers).open
        factor = np.exp(shift.clip(-30, 30))
        return np.where(is_open, self._one_to_one(factor * is_open), self._one_to_one(factor))

    def information(self, answers: Answers, pairs: Ints) -> Doubles:
        """For each of these candidate pairs, how much its answer would tell about them all."""
        weights, covariance = self.fit(answers)
        rows = self.rows(pairs)
        design = self._design(rows)
        chance = _sigmoid(self._log_odds[rows] + design @ weights)
        doubt = chance * (1 - chance)
        leverage = design @ covariance
        spread = (leverage * design).sum(1)
        reach = (leverage @ (design.T * doubt @ design) * leverage).sum(1)
        information: Doubles = reach * doubt / (1 + doubt * spread)
        return information

    def _design(self, rows: Ints) -> Doubles:
        """(rows, weights), scaled so that every weight has a standard normal prior."""
        scale = _FEATURES_SPREAD / np.sqrt(max(len(self._features), 1))
        return np.column_stack(
            [
                np.full(len(rows), _SHIFT_SPREAD),
                _SLOPE_SPREAD * self._log_odds[rows],
                *(scale * ((values[rows] - mean) / spread).clip(-3, 3) for values, mean, spread in self._features),
                _KIND_SPREAD * (self._kind_pairs[rows, None] == self._common_kind_pairs),
            ]
        )

    def _one_to_one(self, factor: Doubles) -> Doubles:
        candidates = self.proposed.candidates
        weight = self._confidence * factor
        shares = []
        for nodes in candidates.pairs.T:
            unmatched = np.maximum(1 - np.bincount(nodes, self._confidence), 1 - _SUREST)
            shares.append(weight / (unmatched + np.bincount(nodes, weight))[nodes])
        return np.asarray(np.minimum(*shares))


def _sigmoid(log_odds: Doubles) -> Doubles:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
