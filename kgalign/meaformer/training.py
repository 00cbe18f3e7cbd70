"""Trains MEAformer on pairs of entities, which are numbered over both graphs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

from kgalign.checkpoints import Checkpoints, State
from kgalign.meaformer.adam import Adam
from kgalign.meaformer.model import MEAformer
from kgalign.meaformer.probation import Probation
from kgalign.meaformer.replay import HardNegatives
from kgalign.numerics.devices import seed_torch
from kgalign.numerics.neighbours import block_rows
from kgalign.progress import Progress, silent
from kgalign.settings import Settings

_ITERATIVE_RATE = 0.2
"""The share of the learning rate that the iterative stage has, as in the published method."""


@dataclass(frozen=True)
class TrainingData:
    """The (n, 2) pairs to learn, those held out to tell when to stop, each side's entities, and for how long."""

    pairs: Tensor
    held_out: Tensor
    lefts: Tensor
    rights: Tensor
    epochs: int
    min_steps: int = 0


def train(
    model: MEAformer,
    data: TrainingData,
    settings: Settings,
    *,
    stage: str,
    progress: Progress,
    checkpoints: Checkpoints,
) -> Iterator[str]:
    """Train in place, and tell how each phase ended. Iterative training waits until no pairs are held out."""
    yield Phase(model, data, settings, settings.learning_rate).run(stage, progress, checkpoints)
    if settings.iterative and not len(data.held_out):
        lefts, rights = (side[~torch.isin(side, data.pairs)] for side in (data.lefts, data.rights))
        probation = Probation(lefts, rights, settings.probation)
        rate = settings.learning_rate * _ITERATIVE_RATE
        phase = Phase(model, replace(data, epochs=settings.epochs), settings, rate, probation)
        yield phase.run(f"{stage} iteratively", progress, checkpoints)


def schedule(fraction: float, warm_up: float) -> float:
    """The share of the full learning rate, `fraction` of the way through: a linear rise, then half a cosine."""
    if fraction <= warm_up:
        return fraction / warm_up
    return (1 + math.cos(math.pi * (fraction - warm_up) / (1 - warm_up))) / 2


def held_out_mrr(embedding: Tensor, pairs: Tensor, rights: Tensor) -> float:
    """The mean reciprocal rank of each pair's right entity among `rights`, by cosine."""
    vectors = functional.normalize(embedding)
    keys, total = vectors[rights], 0.0
    for block in pairs.split(block_rows(len(rights), rights.device, at_least=64)):
        scores = vectors[block[:, 0]] @ keys.T
        wanted = scores.gather(1, torch.searchsorted(rights, block[:, 1:].contiguous()))
        total += float((1 / (scores >= wanted).sum(1)).sum())
    return total / len(pairs)


class Phase:
    """One warm-up and decay. With early stopping, it ends on the weights that ranked the held-out pairs best."""

    def __init__(
        self, model: MEAformer, data: TrainingData, settings: Settings, rate: float, probation: Probation | None = None
    ) -> None:
        self.model, self.data, self.settings, self.rate, self.probation = model, data, settings, rate, probation
        self.optimizer = Adam(model.parameters(), weight_decay=settings.weight_decay)
        self.negatives = HardNegatives(model.entities, model.device)
        steps_per_epoch = math.ceil(len(data.pairs) / (settings.batch_size * settings.accumulation))
        self.epochs = max(data.epochs, math.ceil(data.min_steps / steps_per_epoch))
        self.stops_early = settings.patience > 0 and len(data.held_out) > 0
        self.epoch, self.best_epoch, self.best_mrr = 0, 0, 0.0
        self.best_weights: dict[str, Tensor] = {}

    def run(self, stage: str, progress: Progress, checkpoints: Checkpoints) -> str:
        if state := checkpoints.load(stage):
            self._restore(state)
        of_epochs, of_steps = (silent, progress) if self.epochs == 1 else (progress, silent)
        for _ in of_epochs(range(self.epoch, self.epochs), stage):
            if self.stops_early and self.epoch - self.best_epoch >= self.settings.patience:
                break
            self._train_epoch(stage, of_steps)
            if self.epoch % self.settings.check_every == 0 or self.epoch == self.epochs:
                self._check()
            checkpoints.offer(stage, self._state)
        ending = f"{stage}: {self.epoch} epoch{'s' * (self.epoch != 1)} on {len(self._pairs()):,} pairs"
        if not self.best_weights:
            return f"{ending}."
        self.model.load_state_dict(self.best_weights)
        return f"{ending}; epoch {self.best_epoch} is kept, with a held-out MRR of {self.best_mrr:.3f}."

    def _train_epoch(self, stage: str, progress: Progress) -> None:
        """One pass over the pairs, in an order that depends on the seed and the epoch alone."""
        settings, pairs = self.settings, self._pairs()
        seed_torch(self.model.device, settings.random_seed * 100_003 + self.epoch)
        steps = pairs[torch.randperm(len(pairs))].split(settings.batch_size * settings.accumulation)
        self.model.train()
        for index, step in enumerate(progress(steps, stage)):
            fraction = (self.epoch + (index + 0.5) / len(steps)) / self.epochs
            for batch in step.split(settings.batch_size):
                (self._loss(batch) * len(batch) / len(step)).backward()
            self.optimizer.step(self.rate * schedule(fraction, settings.warm_up), clip_norm=settings.clip_norm)
        self.model.eval()
        self.epoch += 1

    def _pairs(self) -> Tensor:
        return torch.cat([self.data.pairs, self.probation.pairs]) if self.probation else self.data.pairs

    def _loss(self, batch: Tensor) -> Tensor:
        paired = batch.T.flatten()
        rows = torch.cat([paired, self.negatives.extras(paired)])
        encoded = self.model(rows, self.settings.fan_out)
        if self.settings.replay:
            self.negatives.update(torch.arange(len(paired), device=rows.device).view(2, -1).T, rows, encoded.embedding)
        return self.model.loss(encoded, len(batch))

    def _check(self) -> None:
        """The work that needs every entity's embedding."""
        if not (self.stops_early or self.probation or self.settings.replay):
            return
        embedding, _ = self.model.embed()
        if self.probation:
            self.probation.review(embedding)
        if self.settings.replay:
            self.negatives.update(self._pairs(), torch.arange(len(embedding), device=embedding.device), embedding)
        if self.stops_early and (mrr := held_out_mrr(embedding, self.data.held_out, self.data.rights)) >= self.best_mrr:
            self.best_epoch, self.best_mrr = self.epoch, mrr
            self.best_weights = {name: weight.clone() for name, weight in self.model.state_dict().items()}

    def _state(self) -> State:
        tensors = {
            "position": torch.tensor([self.epoch, self.best_epoch, self.best_mrr], dtype=torch.float64),
            "negatives": self.negatives.table,
            **({"probation": self.probation.table} if self.probation else {}),
            **{f"model/{name}": weight for name, weight in self.model.state_dict().items()},
            **{f"best/{name}": weight for name, weight in self.best_weights.items()},
            **{
                f"moments {index}/{name}": moment
                for index, moments in enumerate(self.optimizer.state)
                for name, moment in moments.items()
            },
        }
        return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}

    def _restore(self, state: State) -> None:
        tensors = {name: torch.tensor(array, device=self.model.device) for name, array in state.items()}

        def part(prefix: str) -> dict[str, Tensor]:
            return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}

        epoch, best_epoch, self.best_mrr = tensors["position"].tolist()
        self.epoch, self.best_epoch, self.best_weights = int(epoch), int(best_epoch), part("best/")
        self.negatives.table = tensors["negatives"]
        if self.probation:
            self.probation.table = tensors["probation"]
        self.model.load_state_dict(part("model/"))
        for index, moments in enumerate(self.optimizer.state):
            moments |= part(f"moments {index}/")
        self.model.eval()
