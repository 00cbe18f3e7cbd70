"""What a scorer learns from: nodes that choose among their candidates, or choose none."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import torch
from torch import Tensor

from kgalign.graph import Mask
from kgalign.numerics.pairs import Doubles

_ALWAYS_KEPT, _FEW_OPTIONS = 0.01, 10_000
"""Among so many options, one with this probability is never thinned out. Among more, chance evens out, so the bar
rises in proportion."""
_MAX_LOGIT = 60
"""Keeps the sums of odds within a float."""


class ChoiceSets(NamedTuple):
    """Every tensor but `weights` has a row for each option.

    Attributes:
        offsets: What is added to the option's score: its prior, and the log of the chance that it is free.
        chooser: Whose option it is.
        right: Whether it is a right one. A chooser without a right option should choose none.
        weights: (choosers,)
    """

    inputs: Tensor
    offsets: Tensor
    chooser: Tensor
    right: Tensor
    weights: Tensor

    @classmethod
    def of_pairs(cls, inputs: Tensor, offsets: Doubles, right: Mask, weights: Doubles) -> Self:
        """Where no pair rules out another, each is a choice of its own: a match, or none."""
        offset, weight = (torch.from_numpy(values).float() for values in (offsets, weights))
        return cls(inputs, offset, torch.arange(len(inputs)), torch.from_numpy(right), weight)

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        count, numbered = 0, []
        for part in parts:
            numbered.append(part._replace(chooser=part.chooser + count))
            count += len(part.weights)
        return cls(*map(torch.cat, zip(*numbered, strict=True)))

    def to(self, device: torch.device) -> "ChoiceSets":
        return ChoiceSets(*(part.to(device) for part in self))

    def surprise(self, scores: Tensor) -> Tensor:
        """The weighted sum of `surprises`."""
        return self.surprises(scores) @ self.weights

    def surprises(self, scores: Tensor) -> Tensor:
        """For each chooser, the cross-entropy of a softmax over its options and "none"."""
        odds = self._odds(scores)
        alone = self._sums(self.right.float()) == 0
        return (self._sums(odds).log1p() - (self._sums(odds * self.right) + alone).log()).clamp(min=0)

    def thinned(self, scores: Tensor) -> "ChoiceSets":
        """Unlikely wrong options are most of the work and teach little, so a few stand in for the rest."""
        odds = self._odds(scores)
        bar = _ALWAYS_KEPT * max(len(odds) / _FEW_OPTIONS, 1)
        chances = (odds / (1 + self._sums(odds))[self.chooser] / bar + self.right).clamp(max=1)
        kept = (torch.rand(len(chances)).to(chances) < chances).nonzero()[:, 0]
        inputs, offsets, chooser, right = (part.index_select(0, kept) for part in self[:-1])
        return ChoiceSets(inputs, offsets - chances[kept].log(), chooser, right, self.weights)

    def _odds(self, scores: Tensor) -> Tensor:
        return (scores + self.offsets).clamp(-_MAX_LOGIT, _MAX_LOGIT).exp()

    def _sums(self, values: Tensor) -> Tensor:
        return torch.zeros_like(self.weights).index_add(0, self.chooser, values)
