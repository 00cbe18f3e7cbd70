"""The one decoder: candidates -> features -> scorer -> assignment."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch

from kgalign.graph import Ints, Mask
from kgalign.matching.assignment import SWEEPS, Assignment, Doubles, assign
from kgalign.matching.features import Column, Features, columns
from kgalign.matching.pairs import Belief, Pairs, Source
from kgalign.matching.prior import CSLS_PRIOR, PRIOR
from kgalign.matching.scorer import Choices, Scorer
from kgalign.numerics.rows import join, places_in_runs
from kgalign.numerics.spreading import on_threads

_OPTIONS = 12
_FIRST_FIT, _LATER_FIT = (80, 0.03), (40, 0.02)
"""The scorer's steps and learning rate."""
_BLOCK = 20_000


class Examples(NamedTuple):
    """True pairs for the scorer to learn from.

    Attributes:
        pairs: (n, 2)
        hidden: (n, families) the evidence that an example must do without, because it had a hand in choosing it.
        unmatched: (n, 2) for each end, the odds that a node like it has no partner.
    """

    pairs: Ints
    hidden: Mask
    unmatched: Doubles


class Decoder:
    """Weighs `sources` against each other. Unless it is `collective`, pairs are scored without regard to rivals."""

    def __init__(
        self, sources: Sequence[Source], matchable: tuple[Mask, Mask], device: torch.device, *, collective: bool
    ) -> None:
        self.sources, self.matchable, self.device, self.collective = sources, matchable, device, collective
        self.shape = len(matchable[0]), len(matchable[1])
        self.families = sorted({source.family for source in sources})
        self.scorer: Scorer | None = None
        self.fitted = False

    def describe(self, belief: Belief, kept: Ints, forbidden: Ints, free: tuple[Mask, Mask] | None = None) -> Features:
        """Gather candidates, the pairs `kept` among them. See `Shortlists.table` for `free`."""
        list(on_threads(lambda source: source.learn(belief), self.sources))
        proposed = (shortlists.table(free) for source in self.sources if (shortlists := source.propose()))
        pairs = Pairs.union(chain([kept], proposed), self.shape)
        pairs = pairs[self.matchable[0][pairs.left] & self.matchable[1][pairs.right] & ~pairs.among(forbidden)]

        def of(source: Source) -> tuple[list[Column], list[Column]]:
            compared, context = source.features(pairs)
            return columns(source.family, compared), columns(source.family, context if self.collective else {})

        compared, context = (list(chain(*part)) for part in zip(*on_threads(of, self.sources), strict=True))
        features = Features(pairs, compared, context, sides=2 * self.collective)
        if self.scorer is None:
            inputs = features.names + [f"without {family}" for family in self.families]
            prior = PRIOR if self.collective else CSLS_PRIOR
            self.scorer = Scorer(inputs, prior, linear=not self.collective).to(self.device)
        return features

    def score(self, features: Features, absent: Sequence[str] = ()) -> Doubles:
        """Log-odds against "no match", without the evidence of the `absent` families."""
        hidden, count = np.isin(self.families, absent)[None], len(features.pairs)

        @torch.no_grad()
        def of(start: int) -> Doubles:
            assert self.scorer
            inputs = self._inputs(features, np.arange(start, min(start + _BLOCK, count)), hidden)
            scores: Doubles = self.scorer(inputs).double().cpu().numpy()
            return scores

        return np.concatenate(list(on_threads(of, range(0, count + 1, _BLOCK))))

    def assign(self, pairs: Pairs, scores: Doubles) -> Assignment:
        return assign(pairs, scores, sweeps=SWEEPS * self.collective)

    def fit(self, features: Features, scores: Doubles, examples: Examples) -> None:
        """Teach the scorer to choose each example's partner, and to choose none once that partner is taken away."""
        assert self.scorer
        if not len(examples.pairs):
            return
        pairs, count = features.pairs, len(examples.pairs)
        free = self.assign(pairs, scores).free

        def of(lesson: int) -> tuple[torch.Tensor, ...]:
            """For each side, one lesson with the partners and one without."""
            side, alone = divmod(lesson, 2)
            own = np.flatnonzero(np.isin(pairs.sides[side], examples.pairs[:, side]))
            chooser, option = join(examples.pairs[:, side], pairs.sides[side][own])
            right = pairs.sides[1 - side][own[option]] == examples.pairs[chooser, 1 - side]
            kept, weights = (~right, examples.unmatched[:, side]) if alone else (np.ones_like(right), np.ones(count))
            chooser, option, right = chooser[kept], own[option[kept]], right[kept]
            offsets = np.log(free[1 - side][option])
            # Without the partner, the leads of the rest change.
            inputs = self._inputs(features, option, examples.hidden[chooser], (side, chooser))
            best = best_per_group(chooser, np.where(right, np.inf, scores[option] + offsets), _OPTIONS)
            numbered = chooser[best] + lesson * count
            rest = offsets[best].astype(np.float32), numbered, right[best], weights.astype(np.float32)
            return inputs[best], *(torch.from_numpy(array).to(self.device) for array in rest)

        choices = Choices(*map(torch.cat, zip(*on_threads(of, range(4 if self.collective else 2)), strict=True)))
        self.scorer.fit(choices, *(_LATER_FIT if self.fitted else _FIRST_FIT))
        self.fitted = True

    def _inputs(
        self, features: Features, wanted: Ints, hidden: Mask, rivals: tuple[int, Ints] | None = None
    ) -> torch.Tensor:
        """(wanted, inputs) the features, with zeros for hidden ones, and a flag for each family that is hidden."""
        count = len(features.names)
        inputs = np.empty((count + len(self.families), len(wanted)), np.float32)
        features.take(wanted, inputs[:count], rivals)
        inputs[count:] = hidden.T
        for family in np.flatnonzero(hidden.any(0)):
            inputs[np.flatnonzero(np.equal(features.families, self.families[family]))] *= ~hidden[:, family]
        return torch.from_numpy(inputs).to(self.device).T


def best_per_group(groups: Ints, values: Doubles, limit: int) -> Ints:
    """The positions of each group's `limit` largest values, by group and then largest first."""
    order = np.lexsort([-values, groups])
    return order[places_in_runs(groups[order]) < limit]
