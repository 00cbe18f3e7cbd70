"""Hard entity replay (MERP): each training entity's nearest wrong entity joins the negatives."""

import torch
from torch import Tensor
from torch.nn import functional

from kgalign.numerics.neighbours import nearest


class HardNegatives:
    """`table` holds, for every entity, the nearest wrong entity seen so far, or -1."""

    def __init__(self, entities: int, device: torch.device) -> None:
        self.table = torch.full((entities,), -1, device=device)

    def extras(self, rows: Tensor) -> Tensor:
        """The hard negatives of `rows` that are not among them already."""
        negatives = self.table[rows].unique()
        extras: Tensor = negatives[(negatives >= 0) & ~torch.isin(negatives, rows)]
        return extras

    @torch.no_grad()
    def update(self, pairs: Tensor, pool: Tensor, embedding: Tensor) -> None:
        """Search the entities `pool`, embedded as (pool, width), for the rows `pairs` (n, 2) of that pool."""
        if len(pool) < 3:
            return
        rows, partners = pairs.flatten(), pairs.flip(1).flatten()
        vectors = functional.normalize(embedding)
        closest = nearest(vectors[rows], vectors, 3).indices
        wrong = (closest != rows[:, None]) & (closest != partners[:, None])
        self.table[pool[rows]] = pool[closest.gather(1, wrong.int().argmax(1, keepdim=True))[:, 0]]
