"""Adapts the shipped scorer to one run, by a correction that is fitted to the run's seeds and likely pairs."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kgalign.graph import Floats, Ints, Mask
from kgalign.meaformer.adam import Adam
from kgalign.numerics.pairs import Doubles, best_per_group
from kgalign.numerics.rows import join
from kgalign.numerics.spreading import on_threads
from kgalign.scoring.choices import ChoiceSets
from kgalign.scoring.inputs import Inputs
from kgalign.scoring.schema import INPUTS
from kgalign.scoring.scorer import Scorer

HALF_TRUSTED = 150
"""With this many seeds and sure pairs, the correction counts half. A run that learns from ten learns its own errors."""
_NEGLIGIBLE_TRUST = 0.1
"""A correction that would count for less is not fitted."""
_HIDDEN = 32
"""Half as many units as the shipped scorer has, for far fewer examples."""
_LINEAR_PENALTY, _HIDDEN_PENALTY = 0.5, 10.0
"""Weighing the inputs anew is cheap, and bending the scorer dear."""
_FIRST_FIT, _LATER_FIT = (80, 0.03), (30, 0.024)
"""Steps and learning rate."""
_STEPS_PER_THINNING = 10
"""Which options are unlikely changes slowly."""
_OPTIONS = 12
"""An example's further candidates are too unlikely to teach anything."""
_BLOCK = 12_000
"""Pairs whose inputs fit a processor's cache. With fewer, the threads wait for each other's Python."""
_SCORE_SCALE = 0.2
"""Brings the shipped score to the scale of the other inputs."""


class Examples(NamedTuple):
    """True pairs to learn from.

    Attributes:
        pairs: (n, 2)
        hidden: (n, families) the evidence that an example must do without, because it had a hand in choosing it.
        unmatched: (n, 2) for each end, the odds that a node like it has no partner.
        weights: (n,) how many pairs each stands for.
    """

    pairs: Ints
    hidden: Mask
    unmatched: Doubles
    weights: Doubles


class Correction(nn.Module):
    """A small network over the inputs and the shipped score. It starts at 0, and a penalty holds it near that."""

    def __init__(self) -> None:
        super().__init__()
        width = len(INPUTS) + 1
        self.linear = nn.Parameter(torch.zeros(width))
        self.bias = nn.Parameter(torch.zeros(()))
        self.inner = nn.Parameter(torch.randn(width, _HIDDEN) * 0.12)
        self.inner_bias = nn.Parameter(torch.zeros(_HIDDEN))
        self.outer = nn.Parameter(torch.zeros(_HIDDEN))

    def forward(self, inputs: Tensor, columns: Tensor) -> Tensor:
        """(pairs, columns + 1) -> (pairs,). The last input is the shipped score, times `_SCORE_SCALE`."""
        rows = functional.pad(columns, (0, 1), value=len(INPUTS))
        hidden = torch.addmm(self.inner_bias, inputs, self.inner[rows]).relu_()
        return hidden @ self.outer + inputs @ self.linear[rows] + self.bias

    def penalty(self) -> Tensor:
        hidden = self.inner.square().sum() + self.outer.square().sum()
        return _LINEAR_PENALTY * self.linear.square().sum() + _HIDDEN_PENALTY * hidden


@dataclass(frozen=True)
class Adapted:
    """The shipped scorer with a run's correction.

    Attributes:
        support: How many seeds and sure pairs stand behind the correction.
        width: How many inputs it was last fitted to.
    """

    shipped: Scorer
    correction: Correction | None = None
    support: float = 0
    width: int = 0

    @property
    def trust(self) -> float:
        """How far the correction counts."""
        return self.support / (self.support + HALF_TRUSTED)

    @property
    def can_learn(self) -> bool:
        return self.trust >= _NEGLIGIBLE_TRUST

    def scores(self, inputs: Inputs, hidden: Mask | None = None, wanted: Ints | None = None) -> tuple[Doubles, Doubles]:
        """The shipped score of each pair, or of those `wanted`, and the whole correction to it."""
        device = self.shipped.bias.device
        columns = torch.from_numpy(inputs.columns).to(device)

        @torch.no_grad()
        def of(rows: Ints) -> Tensor:
            block = inputs.take(rows, hidden).to(device)
            shipped, voided = self.shipped.judge(block, columns)
            correction = torch.zeros_like(shipped)
            if self.correction:  # a block lies column by column in memory, and stays so
                correction = self.correction(torch.cat([block.T, _SCORE_SCALE * shipped[None]]).T, columns)
            # Or a run would learn from its namesakes that contradictions do not matter.
            return torch.stack([shipped, correction - voided * correction.relu()])

        wanted = np.arange(len(inputs.pairs)) if wanted is None else wanted
        blocks = np.array_split(wanted, len(wanted) // _BLOCK + 1)
        shipped, correction = torch.cat(list(on_threads(of, blocks)), 1).double().cpu().numpy()
        return shipped, correction

    def fitted(self, choices: ChoiceSets, columns: Ints) -> "Adapted":
        """With the correction trained on from where it is."""
        device = self.shipped.bias.device
        choices, places = choices.to(device), torch.from_numpy(columns).to(device)
        correction = deepcopy(self.correction) if self.correction else Correction().to(device)
        steps, rate = _LATER_FIT if self.correction else _FIRST_FIT
        with torch.no_grad():
            shipped = self.shipped(choices.inputs, places)
        choices = choices._replace(inputs=torch.cat([choices.inputs, _SCORE_SCALE * shipped[:, None]], 1))

        def scores(some: ChoiceSets) -> Tensor:
            corrected: Tensor = some.inputs[:, -1] / _SCORE_SCALE + correction(some.inputs, places)
            return corrected

        optimizer = Adam(correction.parameters())
        for step in range(steps):
            if step % _STEPS_PER_THINNING == 0:
                with torch.no_grad():
                    sample = choices.thinned(scores(choices))
            ((sample.surprise(scores(sample)) + correction.penalty()) / choices.weights.sum()).backward()
            optimizer.step(rate * min((step + 1) / 4, 1 - step / steps))
        return replace(self, correction=correction, width=len(columns))

    def arrays(self) -> dict[str, Floats]:
        """What was fitted, for a run folder."""
        weights = self.correction.state_dict() if self.correction else {}
        arrays = {name: weight.cpu().numpy() for name, weight in weights.items()}
        return arrays | {
            "support": np.array([self.support], np.float32),
            "shipped": self.shipped.linear.detach().cpu().numpy(),
        }

    def restored(self, arrays: Mapping[str, Floats]) -> "Adapted":
        """With what `arrays` gave, unless that corrects another scorer."""
        if "linear" not in arrays or not np.array_equal(arrays["shipped"], self.arrays()["shipped"]):
            return self
        correction = Correction()
        correction.load_state_dict({name: torch.tensor(arrays[name]) for name in correction.state_dict()})
        return Adapted(self.shipped, correction.to(self.shipped.bias.device), float(arrays["support"][0]))


def choices_of(examples: Examples, inputs: Inputs, scores: Doubles, offsets: tuple[Doubles, Doubles]) -> ChoiceSets:
    """Each end of an example chooses twice: its partner, and none once that partner is taken away.

    `scores` tell which options are worth showing. `offsets` are those of each pair, for a chooser on either side.
    """
    sides = inputs.pairs.sides

    def of(task: tuple[int, bool]) -> ChoiceSets:
        side, alone = task
        own = np.flatnonzero(np.isin(sides[side], examples.pairs[:, side]))
        chooser, option = join(examples.pairs[:, side], sides[side][own])
        right = sides[1 - side][own[option]] == examples.pairs[chooser, 1 - side]
        kept = ~right if alone else np.ones_like(right)
        weights = examples.weights * (examples.unmatched[:, side] if alone else 1)
        chooser, option, right = chooser[kept], own[option[kept]], right[kept]
        best = best_per_group(chooser, np.where(right, np.inf, scores[option] + offsets[side][option]), _OPTIONS)
        shown = (inputs.among(side, option) if alone else inputs).take(option[best], examples.hidden[chooser[best]])
        rest = offsets[side][option[best]].astype(np.float32), chooser[best], right[best], weights.astype(np.float32)
        return ChoiceSets(shown, *map(torch.from_numpy, rest))

    return ChoiceSets.joined(on_threads(of, [(side, alone) for side in (0, 1) for alone in (False, True)]))
