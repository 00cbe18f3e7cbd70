"""The scorer: a pair's features in, its log-odds against "no match" out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from kgalign.meaformer.adam import Adam

_HIDDEN = 32
_LINEAR_PENALTY, _HIDDEN_PENALTY = 0.5, 10.0
_ALWAYS_KEPT = 0.01
_STEPS_PER_SAMPLE = 10


class Choices(NamedTuple):
    """Nodes choosing among candidates, or choosing none.

    Attributes:
        features: (options, features)
        offsets: (options,) the log of the chance that the option is free.
        chooser: (options,) whose option it is.
        right: (options,) whether it is the right one. A chooser without a right option should choose none.
        weights: (choosers,)
    """

    features: Tensor
    offsets: Tensor
    chooser: Tensor
    right: Tensor
    weights: Tensor


class Scorer(nn.Module):
    """A fixed prior, plus corrections that are kept small unless the examples insist."""

    prior: Tensor

    def __init__(self, names: Sequence[str], prior: Mapping[str, float], *, linear: bool) -> None:
        super().__init__()
        self.register_buffer("prior", torch.tensor([prior.get(name, 0.0) for name in names]))
        self.bias = nn.Parameter(torch.tensor(prior["bias"]))
        self.correction = nn.Parameter(torch.zeros(len(names)))
        hidden = 0 if linear else _HIDDEN
        self.inner = nn.Parameter(torch.randn(len(names), hidden) * len(names) ** -0.5)
        self.inner_bias = nn.Parameter(torch.zeros(hidden))
        self.outer = nn.Parameter(torch.zeros(hidden))

    def forward(self, features: Tensor) -> Tensor:
        """(pairs, features) -> (pairs,)"""
        hidden = torch.addmm(self.inner_bias, features, self.inner).relu_()
        return features @ (self.prior + self.correction) + hidden @ self.outer + self.bias

    def fit(self, choices: Choices, steps: int, rate: float) -> None:
        """Minimise the cross-entropy of a softmax over each chooser's options and "none"."""
        optimizer, total = Adam(self.parameters()), choices.weights.sum()
        for step in range(steps):
            if step % _STEPS_PER_SAMPLE == 0:
                sample = self._sample(choices)
            logits, sums = self._softmax(sample)
            surprise = sums.log().index_add(0, sample.chooser, -logits * sample.right)
            penalty = _LINEAR_PENALTY * self.correction.square().sum()
            penalty += _HIDDEN_PENALTY * (self.inner.square().sum() + self.outer.square().sum())
            ((surprise @ choices.weights + penalty) / total).backward()
            optimizer.step(rate * min((step + 1) / 4, 1 - step / steps))

    def _softmax(self, choices: Choices) -> tuple[Tensor, Tensor]:
        """Each option's logit, and each chooser's denominator."""
        logits = (self(choices.features) + choices.offsets).clamp(max=60)
        return logits, torch.ones_like(choices.weights).index_add(0, choices.chooser, logits.exp())

    @torch.no_grad()
    def _sample(self, choices: Choices) -> Choices:
        """Unlikely wrong options are most of the work and teach little, so a few stand in for the rest."""
        logits, sums = self._softmax(choices)
        chances = (logits.exp() / sums[choices.chooser] / _ALWAYS_KEPT + choices.right).clamp(max=1)
        kept = (torch.rand(len(chances)).to(chances) < chances).nonzero()[:, 0]
        features, offsets, chooser, right = (part[kept] for part in choices[:-1])
        return Choices(features, offsets - chances[kept].log(), chooser, right, choices.weights)
