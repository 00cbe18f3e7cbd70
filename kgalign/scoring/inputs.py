"""The scorer's inputs for the candidates. Leads over rivals are worked out a block at a time, and never kept."""

from collections.abc import Iterator, Mapping

import numpy as np
import torch

from kgalign.graph import Floats, Ints, Mask
from kgalign.numerics.kernels import leads, margins, two_best
from kgalign.numerics.pairs import Pairs
from kgalign.numerics.spreading import on_threads
from kgalign.scoring.schema import BY_ID, FAMILIES, INPUTS, LEADS, TYPICAL

_PLACES = {name: place for place, name in enumerate(INPUTS)}
_BINS = 40
"""Steps in which the similarities of the likely pairs are counted."""
_PRIOR_PAIRS = 3
"""Imagined pairs of no similarity, so that nothing is untypical of a handful."""
_BLOCK = 10_000
"""Pairs whose inputs fit a processor's cache."""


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

    def blocks(self) -> Iterator[Ints]:
        """The pairs, as many at a time as fit a processor's cache."""
        return iter(np.array_split(np.arange(len(self.pairs)), len(self.pairs) // _BLOCK + 1))

    def take(self, wanted: Ints, hidden: Mask | None = None, rivals: tuple[int, Ints] | None = None) -> torch.Tensor:
        """(wanted pairs, columns)

        Args:
            hidden: (wanted pairs or 1, families) the evidence to do without.
            rivals: A side, and a group for each wanted pair. Leads on that side are then taken within the groups.
        """
        out = np.ones((len(self.columns), len(wanted)), np.float32)
        for row, values in enumerate(self.features.values()):
            values.take(wanted, out=out[row], mode="clip")
        start, count = len(self.features), len(self._best)
        nodes = [side[wanted] for side in self.pairs.sides]
        for row, best in enumerate(self._best):
            both = [leads(out[row], nodes[side], best[side]) for side in (0, 1)]
            if rivals:
                both[rivals[0]] = margins(out[row], rivals[1], rivals[1].max(initial=0) + 1)
            np.minimum(both[0], both[1], out=out[start + row])
            np.maximum(both[0], both[1], out=out[start + count + row])
        led = torch.from_numpy(out[start : start + 2 * count])
        led.copy_(led.abs().mul_(10).add_(1).log_().copysign_(led).div_(2))  # a scale that opens up the close calls
        for row, values in enumerate(self._typical.values(), start + 2 * count):
            values.take(wanted, out=out[row], mode="clip")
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
