"""The one decoder: candidates -> features -> scorer -> assignment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from kgalign.graph import Floats, Ints, Mask
from kgalign.matching.assignment import SWEEPS, Assignment, Doubles, assign
from kgalign.matching.kernels import margins
from kgalign.matching.pairs import Belief, Pairs, Source
from kgalign.matching.prior import CSLS_PRIOR, PRIOR
from kgalign.matching.scorer import Choices, Scorer
from kgalign.rows import join, places_in_runs

_OPTIONS = 12
_FIRST_STEPS, _LATER_STEPS = 80, 40
_BLOCK = 2**16
_LEADS = (", lead in row", ", lead in column")

Column = tuple[str, str, Floats]
"""A feature's family, its name and its values."""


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

    def describe(self, belief: Belief, kept: Ints, forbidden: Ints) -> tuple[Pairs, Floats]:
        """Gather candidates, the pairs `kept` among them, and their (pairs, features) in the order of `names`."""
        for source in self.sources:
            source.learn(belief)
        pairs = Pairs.union([kept, *(source.propose() for source in self.sources)], self.shape)
        pairs = pairs[self.matchable[0][pairs.left] & self.matchable[1][pairs.right] & ~pairs.among(forbidden)]
        compared = [(source.family, *item) for source in self.sources for item in source.compare(pairs).items()]
        context = [(source.family, *item) for source in self.sources for item in source.describe(pairs).items()]
        if self.scorer is None:
            self._lay_out(compared, context)
        values = _stack(compared, len(pairs))
        if not self.collective:
            return pairs, values
        leads = [_leads(values, nodes, count) for nodes, count in zip(pairs.sides, self.shape, strict=True)]
        return pairs, np.concatenate([values, *leads, _stack(context, len(pairs))], 1)

    def own_features(self, features: Floats) -> dict[str, Floats]:
        """The columns by name, less the leads."""
        return {name: column for name, column in zip(self.names, features.T, strict=True) if not name.endswith(_LEADS)}

    @torch.no_grad()
    def score(self, features: Floats, absent: Sequence[str] = ()) -> Doubles:
        """Log-odds against "no match", without the evidence of the `absent` families."""
        assert self.scorer
        hidden = np.isin(self.families, absent)[None]
        blocks = (
            self._inputs(features[start : start + _BLOCK], hidden) for start in range(0, len(features) + 1, _BLOCK)
        )
        scores: Doubles = torch.cat([self.scorer(block) for block in blocks]).double().cpu().numpy()
        return scores

    def assign(self, pairs: Pairs, scores: Doubles) -> Assignment:
        return assign(pairs, scores, sweeps=SWEEPS * self.collective)

    def fit(self, pairs: Pairs, features: Floats, scores: Doubles, examples: Examples) -> None:
        """Teach the scorer to choose each example's partner, and to choose none once that partner is taken away."""
        assert self.scorer
        if not len(examples.pairs):
            return
        free = self.assign(pairs, scores).free
        parts: list[tuple[torch.Tensor, ...]] = []
        for side in (0, 1) if self.collective else (0,):
            example, option = join(examples.pairs[:, side], pairs.sides[side])
            right = pairs.sides[1 - side][option] == examples.pairs[example, 1 - side]
            for kept, weights in (
                (np.ones_like(right), np.ones(len(examples.pairs))),
                (~right, examples.unmatched[:, side]),
            ):
                chooser, own, offsets = example[kept], features[option[kept]], free[1 - side][option[kept]]
                if self.collective:  # without the partner, the leads of the rest change
                    values, *leads = np.split(own[:, : 3 * self.compared], 3, 1)
                    leads[side][:] = _leads(np.ascontiguousarray(values), chooser, len(weights))
                ranking = np.where(right[kept], np.inf, scores[option[kept]] + offsets)
                best = best_per_group(chooser, ranking, _OPTIONS)
                numbered = chooser[best] + len(parts) * len(weights)
                rest = offsets[best].astype(np.float32), numbered, right[kept][best], weights.astype(np.float32)
                inputs = self._inputs(own[best], examples.hidden[chooser[best]])
                parts.append((inputs, *(torch.from_numpy(array).to(self.device) for array in rest)))
        self.scorer.fit(
            Choices(*map(torch.cat, zip(*parts, strict=True))), _LATER_STEPS if self.fitted else _FIRST_STEPS
        )
        self.fitted = True

    def _lay_out(self, compared: Sequence[Column], context: Sequence[Column]) -> None:
        """Name the features, and make a scorer for them."""
        columns = [(family, name) for family, name, _ in compared]
        self.compared = len(columns)
        if self.collective:
            columns += [(family, name + lead) for lead in _LEADS for family, name in columns]
            columns += [(family, name) for family, name, _ in context]
        self.names = [name for _, name in columns]
        self.family_of = np.array([self.families.index(family) for family, _ in columns])
        inputs = self.names + [f"without {family}" for family in self.families]
        prior = PRIOR if self.collective else CSLS_PRIOR
        self.scorer = Scorer(inputs, prior, linear=not self.collective).to(self.device)

    def _inputs(self, features: Floats, hidden: Mask) -> torch.Tensor:
        flags = np.broadcast_to(hidden, (len(features), len(self.families)))
        inputs = np.concatenate([features * ~hidden[:, self.family_of], flags], 1, dtype=np.float32)
        return torch.from_numpy(inputs).to(self.device)


def best_per_group(groups: Ints, values: Doubles, limit: int) -> Ints:
    """The positions of each group's `limit` largest values, by group and then largest first."""
    order = np.lexsort([-values, groups])
    return order[places_in_runs(groups[order]) < limit]


def _leads(values: Floats, groups: Ints, count: int) -> Floats:
    """Leads over the best rival, on a scale that opens up the close calls."""
    leads = torch.from_numpy(margins(values, groups, count))
    scaled: Floats = leads.abs().mul_(10).log1p_().copysign_(leads).div_(2).numpy()
    return scaled


def _stack(columns: Sequence[Column], rows: int) -> Floats:
    stacked = np.array([values for _, _, values in columns], np.float32).reshape(len(columns), rows)
    return np.ascontiguousarray(stacked.T)
