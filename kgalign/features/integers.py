"""Linear layers in 8-bit integers, which a CPU multiplies twice as fast as floats."""

import torch
from torch import Tensor, nn

_ZERO = 128
"""The unsigned byte that stands for 0."""
_WEIGHT_STEPS = 63
"""Seven bits: without VNNI, a processor adds each two products in 16 bits, and eight would overflow."""


class IntegerLinear(nn.Module):
    """Each token has a scale of its own, so a text's vector does not depend on the rest of its batch."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        self.scales = weight.abs().amax(1).clamp(min=1e-12) / _WEIGHT_STEPS
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round().to(torch.int8), None)
        self.zeros = torch.zeros(len(weight), dtype=torch.int64)
        self.bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()
        self.weight = weight  # models look at its type

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        steps = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-12) / (_ZERO - 1)
        rounded = torch.addcdiv(torch.tensor(_ZERO + 0.5), rows, steps).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, _ZERO, self.packed, self.scales, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, products, steps, out=products).view(*inputs.shape[:-1], -1)


def has_integer_products(device: torch.device) -> bool:
    """Whether torch has fast integer kernels for the device."""
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def use_integers(model: nn.Module) -> None:
    """Replace the linear layers of a float32 model."""
    for name, child in model.named_children():
        if type(child) is nn.Linear:
            setattr(model, name, IntegerLinear(child))
        else:
            use_integers(child)
