"""What differs between a CPU and a GPU: the precision of products, and how much fits at once."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import torch

from kgalign.errors import InputError
from kgalign.settings import Device

_WORKING_SHARE = 0.25
"""The share of a card's memory that batches may fill, over all threads."""
_MOST_GROWTH = 64
_AMPERE = 8


def choose_device(wanted: Device) -> torch.device:
    """CUDA if it is wanted or, for "auto", if there is one."""
    if wanted == "cuda" and not torch.cuda.is_available():
        raise InputError("The device cuda was asked for, but torch sees no CUDA device here.")
    return torch.device("cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu")


def batch_size(device: torch.device, on_cpu: int, bytes_each: int) -> int:
    """`on_cpu` suits a processor's cache. A card takes as many items as fit its free memory."""
    if device.type != "cuda":
        return on_cpu
    free, _ = torch.cuda.mem_get_info(device)
    room = free + torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    fitting = int(room * _WORKING_SHARE / torch.get_num_threads() / bytes_each)
    return max(min(fitting, _MOST_GROWTH * on_cpu), 1)


def half_precision(device: torch.device) -> AbstractContextManager[object]:
    """bfloat16 on a card that is built for it. It is for frozen encoders, whose vectors are kept in 16 bits anyway."""
    wanted = device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= _AMPERE
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted)


@contextmanager
def borrowed(device: torch.device) -> Iterator[None]:
    """TF32 products on a card. Afterwards, torch's precision and random state are as the caller had them."""
    products = torch.backends.cuda.matmul
    before, products.fp32_precision = products.fp32_precision, "tf32"
    try:
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            yield
    finally:
        products.fp32_precision = before
