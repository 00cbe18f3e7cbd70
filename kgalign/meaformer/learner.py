"""MEAformer as the matching sees it: taught with (left node, right node) pairs, it gives each side's unit embedding."""

import math
import time

import numpy as np
import torch
from torch import Tensor

from kgalign.checkpoints import Checkpoints
from kgalign.features.modalities import Modalities
from kgalign.graph import Floats, Ints, Mask
from kgalign.meaformer.model import MEAformer
from kgalign.meaformer.training import TrainingData, train
from kgalign.numerics import storage
from kgalign.numerics.devices import device_notes, seed_torch
from kgalign.progress import Progress
from kgalign.settings import Settings


class Learner:
    """`directions` (unit embeddings) and `weights` cover both graphs, and have no columns before any training."""

    def __init__(
        self,
        modalities: Modalities,
        matchable: tuple[Mask, Mask],
        settings: Settings,
        device: torch.device,
        progress: Progress,
        checkpoints: Checkpoints,
    ) -> None:
        self.modalities, self.settings, self.device = modalities, settings, device
        self.progress, self.checkpoints = progress, checkpoints
        self.offset = len(matchable[0])
        self.sides = np.flatnonzero(matchable[0]), np.flatnonzero(matchable[1]) + self.offset
        self.model: MEAformer | None = None
        self.directions = self.lengths = self.weights = torch.zeros(sum(modalities.sizes), 0, device=device)
        self.notes = device_notes(settings.device)
        self.seconds = 0.0

    @property
    def taught(self) -> bool:
        return self.directions.shape[1] > 0

    def teach(
        self, stage: str, pairs: Ints, held_out: Ints, *, share: float = 1, min_steps: int
    ) -> tuple[Tensor, Tensor]:
        """Train on from the present weights for a `share` of the epochs, if there are pairs, and embed both graphs."""
        start = time.perf_counter()
        if len(pairs) and self.settings.epochs and self.model is None:
            self.model = self._untrained()
        if len(pairs) and self.model:
            offsets = np.array([0, self.offset])
            tables = (pairs + offsets, held_out + offsets, *self.sides)
            learned, unseen, lefts, rights = (torch.from_numpy(table).to(self.model.device) for table in tables)
            data = TrainingData(learned, unseen, lefts, rights, math.ceil(share * self.settings.epochs), min_steps)
            self.notes += train(
                self.model, data, self.settings, stage=stage, progress=self.progress, checkpoints=self.checkpoints
            )
            embedding, self.weights = self.model.embed()
            self.lengths = embedding.norm(dim=1, keepdim=True).clamp(min=1e-12)
            self.directions = embedding.div_(self.lengths)
            for weight in self.model.parameters():
                weight.data = storage.paged_out(weight.data)
            self.seconds += time.perf_counter() - start
        return self.directions[: self.offset], self.directions[self.offset :]

    def _untrained(self) -> MEAformer | None:
        """Made only when it is first taught, as it is then known which modalities were encoded."""
        inputs = self.modalities.inputs(np.random.default_rng(self.settings.random_seed))
        seed_torch(self.device, self.settings.random_seed)
        return MEAformer(inputs, self.settings).to(self.device) if inputs else None

    def take_embeddings(self) -> Floats:
        """The embeddings at their own length. They take the place of `directions`, being too large to hold twice."""
        embeddings: Floats = self.directions.mul_(self.lengths).cpu().numpy()
        return embeddings
