"""What a method of matching is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch

from kgalign.alignment import Correspondence, no_pairs
from kgalign.evidence.kinds import kinds_of
from kgalign.features.modalities import Modalities
from kgalign.graph import Floats, Graph, Ints, Mask
from kgalign.known import Known
from kgalign.meaformer.learner import Learner
from kgalign.numerics.pairs import Doubles, Pairs
from kgalign.numerics.spreading import Spread
from kgalign.progress import Progress
from kgalign.resolve.constraint import Constraint
from kgalign.scoring.scorer import SHIPPED, Scorer
from kgalign.settings import Settings


@dataclass(frozen=True)
class Problem:
    """`matchable` nodes take part in the matching, whether or not their links are wanted."""

    graphs: tuple[Graph, Graph]
    modalities: Modalities
    known: Known
    duplicates: tuple[Ints, Ints]
    matchable: tuple[Mask, Mask]
    constraint: Constraint
    learner: Learner
    settings: Settings
    device: torch.device
    progress: Progress
    spread: Spread

    @property
    def shape(self) -> tuple[int, int]:
        return self.modalities.sizes

    @property
    def scorer(self) -> Scorer:
        return Scorer.load(self.settings.scorer or SHIPPED, within=self.constraint.within).to(self.device)

    @cached_property
    def kinds(self) -> tuple[Ints, Ints]:
        """For each graph, the number of each node's kind."""
        return kinds_of(self.graphs[0]), kinds_of(self.graphs[1])

    def outside(self, pairs: Ints) -> tuple[Mask, Mask]:
        """The matchable nodes that are in none of `pairs`."""
        left, right = (side.copy() for side in self.matchable)
        left[pairs[:, 0]] = right[pairs[:, 1]] = False
        return left, right


@dataclass(frozen=True)
class Outcome:
    """Scored pairs. See `Alignment` for the rest."""

    pairs: Pairs
    confidence: Doubles
    features: Mapping[str, Floats]
    basis: str
    doubted: Ints = field(default_factory=no_pairs)
    correspondences: Sequence[Correspondence] = ()
    fitted: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def nothing(cls, shape: tuple[int, int], reason: str) -> "Outcome":
        return cls(Pairs.union([], shape), np.empty(0), {}, f"Nothing convincing was found: {reason}.")
