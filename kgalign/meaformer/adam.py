"""AdamW that also takes sparse gradients, and then updates only the rows that they touch.

torch's own optimiser classes cannot mix the two, and take a second to import their compiler.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

_MOMENTS = ("exp_avg", "exp_avg_sq")


class Adam:
    """`state` holds each parameter's step count and moments."""

    def __init__(self, parameters: Iterable[nn.Parameter], *, weight_decay: float = 0) -> None:
        self.parameters, self.weight_decay = list(parameters), weight_decay
        self.state = [
            {"step": weight.new_zeros(()), **{name: torch.zeros_like(weight) for name in _MOMENTS}}
            for weight in self.parameters
        ]

    @torch.no_grad()
    def step(self, rate: float, *, clip_norm: float | None = None) -> None:
        """Apply the gradients, and clear them."""
        updates: list[list[Tensor]] = []
        updated: list[tuple[Tensor, Tensor, Tensor]] = []
        for weight, state in zip(self.parameters, self.state, strict=True):
            gradient, weight.grad = weight.grad, None
            if gradient is None:
                continue
            own = [weight, *(state[name] for name in _MOMENTS)]
            if gradient.is_sparse:
                gradient = gradient.coalesce()
                rows, gradient, whole = gradient.indices()[0], gradient.values(), own
                own = [table.index_select(0, rows) for table in whole]
                updated += zip(whole, [rows] * len(own), own, strict=True)
            updates.append([*own, gradient, state["step"]])
        weights, means, squares, gradients, steps = map(list, zip(*updates, strict=True))
        excess = None if clip_norm is None else (nn.utils.get_total_norm(gradients) / clip_norm).clamp(min=1)
        adam(
            weights,
            gradients,
            means,
            squares,
            [],
            steps,
            fused=True,
            grad_scale=excess,
            decoupled_weight_decay=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=rate,
            weight_decay=self.weight_decay,
            eps=1e-8,
            maximize=False,
        )
        for table, rows, values in updated:
            table.index_copy_(0, rows, values)
