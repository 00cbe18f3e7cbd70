"""The scorer's inputs for the candidates. Leads over rivals are worked out a block at a time, and never kept."""

from collections.abc import Mapping
from copy import copy

import numpy as np
import torch

from kgalign.graph import Floats, Ints, Mask
from kgalign.numerics.kernels import leads, two_best
from kgalign.numerics.pairs import Pairs
from kgalign.numerics.spreading import on_threads
from kgalign.scoring.schema import BY_ID, FAMILIES, INPUTS, LEADS, TYPICAL

_PLACES = {name: place for place, name in enumerate(INPUTS)}
_BINS = 40
"""Steps in which the similarities of the likely pairs are counted."""
_PRIOR_PAIRS = 3
"""Imagined pairs of no similarity, so that nothing is untypical of a handful."""


class Inputs:
    """Some of `schema.INPUTS`: those that the `features` give. `columns` are their places there."""

    def __init__(self, pairs: Pairs, features: Mapping[str, Floats], belief: Floats, *, within: bool = False) -> None:
        """`belief` is each pair's probability so far. `within` one graph, a node has rivals on either side."""
        self.pairs, self.within = pairs, within
        self.features = {
            name: np.ascontiguousarray(features[name], np.float32) for name in sorted(features, key=_order)
        }
        ranked = [name for name in self.features if BY_ID[name].ranked]
        self._best = list(on_threads(self._two_best, ranked))
        typical = [name for name in self.features if BY_ID[name].typical]
        self._typical = {name: self._share_below(name, belief) for name in typical}

        used = [family for family in FAMILIES if any(BY_ID[name].family == family for name in self.features)]
        named = [(name, BY_ID[name].family) for name in self.features]
        named += [(name + lead, BY_ID[name].family) for lead in LEADS for name in ranked]
        named += [(name + TYPICAL, BY_ID[name].family) for name in typical]
        named += [(f"{family} used", family) for family in used]
        self.columns = np.array([_PLACES[name] for name, _ in named], np.int64)
        self._families = np.array([family for _, family in named])

    def among(self, side: int, rows: Ints) -> "Inputs":
        """As if the nodes of one side had only the candidates `rows`, which changes their leads."""
        fewer, nodes = copy(self), self.pairs.sides[side][rows]
        fewer._best = [list(best) for best in self._best]
        for best, values in zip(fewer._best, self.features.values(), strict=False):
            best[side] = two_best(values[rows], nodes, self.pairs.shape[side])
        return fewer

    def take(self, wanted: Ints, hidden: Mask | None = None) -> torch.Tensor:
        """(wanted pairs, columns). `hidden` is (wanted pairs or 1, families): the evidence to do without."""
        out = np.empty((len(self.columns), len(wanted)), np.float32)
        for row, values in enumerate(self.features.values()):
            values.take(wanted, out=out[row], mode="clip")
        start, count = len(self.features), len(self._best)
        left, right = (side[wanted] for side in self.pairs.sides)
        for row, best in enumerate(self._best):
            leads(out[row], (left, right), (best[0], best[1]), out[start + row], out[start + count + row])
        led = torch.from_numpy(out[start : start + 2 * count])
        led.copy_(led.abs().mul_(10).add_(1).log_().copysign_(led).div_(2))  # a scale that opens up the close calls
        for row, values in enumerate(self._typical.values(), start + 2 * count):
            values.take(wanted, out=out[row], mode="clip")
        out[start + 2 * count + len(self._typical) :] = 1
        if hidden is not None:
            for family in np.flatnonzero(hidden.any(0)):
                out[self._families == FAMILIES[family]] *= ~hidden[:, family]
        return torch.from_numpy(out).T

    def _two_best(self, name: str) -> list[Floats]:
        if self.within:
            return [
                two_best(np.tile(self.features[name], 2), np.concatenate(self.pairs.sides), self.pairs.shape[0])
            ] * 2
        return [two_best(self.features[name], *side) for side in zip(self.pairs.sides, self.pairs.shape, strict=True)]

    def _share_below(self, name: str, belief: Floats) -> Floats:
        """The log of the share of the other likely pairs whose similarity is no higher; 0 while there are none."""
        bins = (self.features[name].clip(0, 1) * _BINS).astype(np.uint8)
        known = self.features[f"{name} known"]
        own = belief * known
        below = np.bincount(bins, own, _BINS + 1).cumsum().astype(np.float32)
        share = (np.maximum(below[bins] - own, 0) + _PRIOR_PAIRS) / (below[-1] - own + _PRIOR_PAIRS)
        typical: Floats = np.maximum(np.log(share), -6) * known / 3
        return typical


def _order(name: str) -> tuple[bool, int]:
    """Ranked features come first, so that each has the row of its `two_best`."""
    return not BY_ID[name].ranked, _PLACES[name]
