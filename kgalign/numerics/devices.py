"""What differs between a CPU and a GPU: whether it works, the precision of products, and how much fits at once."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from kgalign.errors import InputError
from kgalign.settings import Device

_WORKING_SHARE = 0.25
"""The share of a card's free memory that batches may fill, over all threads."""
_MOST_GROWTH = 64
"""A batch on a card is at most this many times that on a CPU."""


def choose_device(wanted: Device) -> torch.device:
    """The calling thread's card, by its index, if it is wanted or, for "auto", if it works."""
    if wanted == "cpu":
        return torch.device("cpu")
    fault = _card_fault() if torch.cuda.is_available() else "torch sees no CUDA device here"
    if fault and wanted == "cuda":
        raise InputError(f"The device cuda was asked for, but {fault}.")
    return torch.device("cpu") if fault else torch.device("cuda", torch.cuda.current_device())


def device_notes(wanted: Device) -> list[str]:
    """Why "auto" passes over a card that is there, if it does."""
    fault = _card_fault() if wanted == "auto" and torch.cuda.is_available() else None
    return [f"The CPU was used, as {fault}."] if fault else []


def _card_fault() -> str | None:
    """torch also sees cards that it has no kernels for, or that are full. Only a computation tells."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(2, 2, device="cuda")
            (ones @ ones).cpu()
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        return f"torch cannot compute on the GPU ({cause})"
    return None


def free_memory(device: torch.device) -> int:
    """The bytes that a card can still give to this process, counting those that torch holds in reserve."""
    card = torch.get_device_module(device)
    free, _ = card.mem_get_info(device)
    return int(free + card.memory_reserved(device) - card.memory_allocated(device))


def batch_size(device: torch.device, on_cpu: int, bytes_each: int) -> int:
    """`on_cpu` suits a processor's cache. A card takes as many items as fit its free memory."""
    if device.type == "cpu":
        return on_cpu
    fitting = int(free_memory(device) * _WORKING_SHARE / torch.get_num_threads() / bytes_each)
    return max(min(fitting, _MOST_GROWTH * on_cpu), 1)


def seed_torch(device: torch.device, seed: int) -> None:
    """Seed the CPU's generator and the device's. `torch.manual_seed` would seed every card's."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        with torch.cuda.device(device):
            torch.cuda.manual_seed(seed)


@contextmanager
def running_on(device: torch.device) -> Iterator[None]:
    """A run's use of a device. Afterwards, torch's precision and random state are as the caller had them."""
    if device.type != "cuda":
        with torch.random.fork_rng([]):
            yield
        return
    products = torch.backends.cuda.matmul
    before, products.fp32_precision = products.fp32_precision, "tf32"
    try:
        with torch.random.fork_rng([device]):
            yield
    except torch.OutOfMemoryError as error:
        raise InputError("The GPU ran out of memory. Free some, lower batch_size, or pass --device cpu.") from error
    finally:
        products.fp32_precision = before
