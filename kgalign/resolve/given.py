"""Given links: the rounds rely on most, hold some seeds out as a check, and doubt those that look wrong."""

from dataclasses import dataclass, field, replace

import numpy as np

from kgalign.alignment import no_pairs
from kgalign.graph import Ints, Mask
from kgalign.known import Known
from kgalign.numerics.pairs import Doubles, Pairs, touching
from kgalign.numerics.rows import among

ENOUGH_SEEDS = 200
"""With fewer, none can be spared."""

_HELD_OUT_RANGE = (300, 1500)
"""Fewer would be too noisy a check, and more would tell nothing new."""
_BONUS = 20.0
"""What a trusted link gains in log-odds: more than any rival has."""
_REJECTED = 0.01
"""The evidence rejects a given link that would be less likely than this without its bonus."""


@dataclass(frozen=True)
class Given:
    """`fixed` are the seeds and shared IRIs that the matching is told; it must find those `held_out` by itself."""

    fixed: Ints
    held_out: Ints
    doubted: Ints = field(default_factory=no_pairs)

    @classmethod
    def of(cls, known: Known, share: float, random: np.random.Generator) -> "Given":
        seeds = len(known.seeds)
        count = min(int(np.clip(seeds * share, *_HELD_OUT_RANGE)), seeds // 2) if seeds >= ENOUGH_SEEDS else 0
        held_out, told = np.split(random.permutation(known.seeds), [count])
        return cls(np.concatenate([told, known.anchors]), held_out)

    @property
    def links(self) -> Ints:
        return np.concatenate([self.fixed, self.held_out])

    @property
    def trusted(self) -> Ints:
        """The fixed links that are not in doubt."""
        return self.fixed[~among(self.fixed, self.doubted)]

    @property
    def checks(self) -> Ints:
        """The held-out seeds that are not in doubt."""
        return self.held_out[~among(self.held_out, self.doubted)]

    def revealed(self) -> "Given":
        """With the held-out seeds fixed too."""
        return replace(self, fixed=self.links, held_out=no_pairs())

    def favour(self, pairs: Pairs, scores: Doubles) -> Doubles:
        """The scores, with the trusted links made all but certain."""
        return np.where(pairs.among(self.trusted), np.maximum(scores, 0) + _BONUS, scores)

    def reviewed(self, pairs: Pairs, unfavoured: Doubles, rivals: Ints, unlike: Mask) -> "Given":
        """Doubts each link that the evidence rejects, if an end is in one of the sure `rivals` or the two are `unlike`.

        Rejecting a held-out seed may as well be the run's own mistake, which it must learn from. So these are doubted
        only if the fixed links, which shape their surroundings, are rejected about as often.
        """
        links = self.links
        places = pairs.find(links)
        rejected = np.append(unfavoured, 0)[places] < _REJECTED
        rejected &= touching(links, rivals) | np.append(unlike, False)[places]
        of_fixed, of_held_out = np.split(rejected, [len(self.fixed)])
        if len(of_held_out) and of_held_out.mean() > 2 * of_fixed.mean():
            of_held_out[:] = False
        return replace(self, doubted=links[rejected])
