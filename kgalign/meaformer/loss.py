"""The contrastive loss, computed on the upper triangle of its symmetric matrix.

With E = exp(z z^T / tau) less its diagonal, r its row sums and n the number of paired rows,

    L     = mean_i (log r_i - z_i . z_i' / tau)
    dL/dz = ((E_ij / r_i + E_ij / r_j) z - 2 z') / (n tau)

where 1 / r is 0 for a row that is only a negative. The gradient is taken at once, so no matrix outlives the call.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from kgalign.numerics.devices import batch_size

TILE = 1024
"""Rows of the similarity matrix that are held at a time."""


def contrastive_loss(vectors: Tensor, pairs: int, temperature: float) -> Tensor:
    """L(z), for rows that hold `pairs` left entities, then their partners, then any further negatives."""
    loss: Tensor = _Contrastive.apply(functional.normalize(vectors, dim=1), pairs, temperature)  # type: ignore[no-untyped-call]
    return loss


class _Contrastive(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, z: Tensor, pairs: int, tau: float) -> Tensor:
        paired = 2 * pairs
        size = batch_size(z.device, TILE, 8 * len(z))
        spans = [slice(start, start + size) for start in range(0, len(z), size)]
        scaled, sums, tiles = z / tau, z.new_zeros(len(z)), []
        for index, rows in enumerate(spans):
            for columns in spans[index:]:
                tile = (scaled[rows] @ z[columns].T).exp_()
                if rows is columns:
                    tile.fill_diagonal_(0)
                else:
                    sums[columns] += tile.sum(0)
                sums[rows] += tile.sum(1)
                tiles.append((rows, columns, tile))

        partners = z[:paired].roll(pairs, 0)
        shares = functional.pad(1 / sums[:paired], (0, len(z) - paired))
        gradient = functional.pad(-2 * partners, (0, 0, 0, len(z) - paired))
        for rows, columns, tile in tiles:
            tile *= shares[rows, None] + shares[columns]
            gradient[rows].addmm_(tile, z[columns])
            if rows is not columns:
                gradient[columns].addmm_(tile.T, z[rows])
        ctx.save_for_backward(gradient / (paired * tau))
        return (sums[:paired].log() - (scaled[:paired] * partners).sum(1)).mean()

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor, None, None]:
        return outer[0] * ctx.saved_tensors[0], None, None
