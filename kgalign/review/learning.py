"""Correcting a run's confidences from a few answers.

The correction is a Bayesian logistic regression, with the run's own log-odds as its offset and no correction as its
prior. It sees a pair's features, the kinds of its two ends, and whether each end is the other's best candidate.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgalign.alignment import Alignment, Candidates
from kgalign.graph import Floats, Ints, Mask
from kgalign.numerics.rows import pair_codes
from kgalign.review.answers import Answers, Standing

Doubles = NDArray[np.float64]


class Prior(NamedTuple):
    """How far, in log-odds, each part of the correction is expected to move a pair: its standard deviation."""

    every_pair: float = 1
    mutual_best: float = 2
    all_features: float = 1.5
    pair_of_kinds: float = 2


PRIOR = Prior()
_ENOUGH_SURPRISE = 5
"""The prior has its full width once the answers differ from their confidences by this much in all. Every run has a
wrong link or two, and rejecting one must not take the others with it."""
_LEAST, _MOST = 1e-6, 0.999
"""Confidences are kept within these, so that answers can still overturn them."""
_OUTLIER = 3
"""A feature counts up to this many standard deviations, as no answer tells what lies beyond."""
_MOST_KIND_PAIRS = 40
"""Rarer pairs of kinds get no weight of their own: a review has too few answers for more."""
_NEWTON_STEPS, _SMALL_STEP = 50, 1e-4
"""Steps have a length of at most 1, so these reach any likely weights. A smaller step changes no confidence shown."""
_ROWS_AT_ONCE = 50_000
"""Keeps the design matrix to some 50 MB."""


class Learner:
    """`kinds` has, for each graph, a number for each node's kind."""

    def __init__(self, proposed: Alignment, kinds: Sequence[Ints]) -> None:
        self.proposed, candidates = proposed, proposed.candidates
        pairs = candidates.pairs
        self._by_code = np.argsort(pair_codes(pairs))
        self._codes = pair_codes(pairs)[self._by_code]
        self._confidence = candidates.confidence.clip(_LEAST, _MOST)
        self._log_odds = np.log(self._confidence / (1 - self._confidence))
        self._mutual_best = _mutual_best(candidates)

        self._features = _with_scales(candidates.features.values(), self._confidence * (1 - self._confidence))
        best = np.flatnonzero(np.diff(pairs[:, 0], prepend=-1))
        self._kind_pairs = pair_codes(np.column_stack([kinds[0][pairs[:, 0]], kinds[1][pairs[:, 1]]]))
        codes, counts = np.unique(self._kind_pairs[best], return_counts=True)
        self._common_kind_pairs = codes[np.argsort(-counts)[:_MOST_KIND_PAIRS]] if len(codes) > 1 else codes[:0]

    def rows(self, pairs: Ints) -> Ints:
        """The positions among the candidates of those pairs that are candidates."""
        wanted = pair_codes(pairs)
        first, after = (np.searchsorted(self._codes, wanted, side) for side in ("left", "right"))
        rows: Ints = self._by_code[first[first < after]]
        return rows

    def confidence(self, answers: Answers) -> Doubles:
        """A corrected confidence for every candidate.

        Open pairs share what the answers have ruled out. A settled pair gets what it would have without its answer,
        in case that is taken back.
        """
        rows, is_right = self._examples(answers)
        surprise = float(np.abs(is_right - self._confidence[rows]).sum())
        weights, _ = self._fit(rows, is_right, width=min(surprise / _ENOUGH_SURPRISE, 1))
        count = len(self._confidence)
        blocks = np.array_split(np.arange(count), count // _ROWS_AT_ONCE + 1)
        shift = np.concatenate([self._design(rows) @ weights for rows in blocks])
        odds, is_open = self._confidence * np.exp(shift), Standing(self.proposed, answers).open
        return np.where(is_open, self._one_to_one(np.where(is_open, odds, 0)), self._one_to_one(odds))

    def information(self, answers: Answers, pairs: Ints) -> Doubles:
        """For each of these candidate pairs, how far its answer would lessen the variance of the correction on all."""
        weights, precision = self._fit(*self._examples(answers))
        rows = self.rows(pairs)
        design = self._design(rows)
        chance = _sigmoid(self._log_odds[rows] + design @ weights)
        doubt = chance * (1 - chance)
        pull = np.linalg.solve(precision, design.T).T
        variance = (pull * design).sum(1)
        reach = (pull @ (design.T * doubt @ design) * pull).sum(1)
        information: Doubles = reach * doubt / (1 + doubt * variance)
        return information

    def _examples(self, answers: Answers) -> tuple[Ints, Mask]:
        """The positions of the candidates that were answered, and which of them were accepted."""
        accepted, rejected = self.rows(answers.accepted), self.rows(answers.rejected)
        rows = np.r_[accepted, rejected]
        return rows, np.arange(len(rows)) < len(accepted)

    def _fit(self, rows: Ints, is_right: Mask, width: float = 1) -> tuple[Doubles, Doubles]:
        """The likeliest weights under a prior of this `width`, by Newton's method in steps of bounded length.

        The precision matrix that comes with them is in units of that width.
        """
        design = width * self._design(rows)
        weights = np.zeros(design.shape[1])
        for _ in range(_NEWTON_STEPS):
            chance = _sigmoid(self._log_odds[rows] + design @ weights)
            precision = np.eye(len(weights)) + design.T * (chance * (1 - chance)) @ design
            step = np.linalg.solve(precision, design.T @ (is_right - chance) - weights)
            length = float(np.linalg.norm(step))
            weights += step / max(length, 1)
            if length < _SMALL_STEP:
                break
        return width * weights, precision

    def _design(self, rows: Ints) -> Doubles:
        """(rows, weights), scaled so that every weight has a standard normal prior."""
        each_feature = PRIOR.all_features / np.sqrt(max(len(self._features), 1))
        standardised = ((values[rows] - mean) / spread for values, mean, spread in self._features)
        return np.column_stack(
            [
                np.full(len(rows), PRIOR.every_pair, float),
                PRIOR.mutual_best * self._mutual_best[rows],
                *(each_feature * values.clip(-_OUTLIER, _OUTLIER) for values in standardised),
                PRIOR.pair_of_kinds * (self._kind_pairs[rows, None] == self._common_kind_pairs),
            ]
        )

    def _one_to_one(self, odds: Doubles) -> Doubles:
        """Each end shares a probability of 1 among its candidates and having no partner. The smaller share counts."""
        shares = []
        for nodes in self.proposed.candidates.pairs.T:
            no_partner = np.maximum(1 - np.bincount(nodes, self._confidence), 1 - _MOST)
            shares.append(odds / (no_partner + np.bincount(nodes, odds))[nodes])
        smaller: Doubles = np.minimum(*shares)
        return smaller


def _with_scales(features: Iterable[Floats], doubt: Doubles) -> list[tuple[Floats, float, float]]:
    """Each feature that varies, with its mean and its standard deviation among the pairs in doubt.

    Those are the pairs that are asked about, and that a correction moves. Measured on all pairs, most of which are
    plainly wrong, every feature would say much the same of them.
    """
    scaled = []
    for values in features:
        if len(values) and np.ptp(values) > 0:
            mean = float(np.average(values, weights=doubt))
            scaled.append((values, mean, float(np.sqrt(np.average((values - mean) ** 2, weights=doubt)))))
    return scaled


def _mutual_best(candidates: Candidates) -> Mask:
    is_best = np.ones(len(candidates.pairs), bool)
    for nodes in candidates.pairs.T:
        highest = np.zeros(nodes.max(initial=0) + 1)
        np.maximum.at(highest, nodes, candidates.confidence)
        is_best &= candidates.confidence == highest[nodes]
    return is_best


def _sigmoid(log_odds: Doubles) -> Doubles:
    chance: Doubles = (1 + np.tanh(log_odds / 2)) / 2
    return chance
