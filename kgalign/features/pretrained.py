"""What the name and image encoders share: finding and loading a model, and averaging vectors by node."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

import numpy as np
import torch
from scipy.sparse import csr_array

from kgalign.errors import InputError
from kgalign.features.cache import Halves, model_identity
from kgalign.features.integers import has_integer_products
from kgalign.graph import Floats, Ints, Vectors
from kgalign.numerics import storage
from kgalign.numerics.devices import choose_device
from kgalign.numerics.spreading import GpuJob, Spread
from kgalign.progress import Progress
from kgalign.settings import Device, Encoded

T = TypeVar("T")
Precision = Literal["float32", "bfloat16", "int8"]

NO_HUB_KERNELS = {"use_kernels": False}
"""Or transformers would fetch compiled code with a model, and a first load could differ from the later ones."""
PINNED = {
    "sentence-transformers/LaBSE": "836121a0533e5664b21c7aacc5d22951f2b8b25b",
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
}
"""The default models' revisions, so that a change on the hub changes no result."""
_unloading: ContextVar[ExitStack | None] = ContextVar("unloading", default=None)


class Pretrained(NamedTuple):
    """A model and how it is run: all that another machine needs to give the same vectors. A folder has no revision."""

    name: str
    revision: str | None
    precision: Precision
    device: Device

    @property
    def identity(self) -> str:
        """What the vectors depend on, as a key for the cache."""
        return f"{model_identity(self.name)} {self.revision} {self.precision}"

    def autocast(self, device: torch.device) -> AbstractContextManager[object]:
        return torch.autocast(device.type, torch.bfloat16, enabled=self.precision == "bfloat16")


def find_model(
    kind: Encoded, name: str, device: Device, progress: Progress, spread: Spread, downloads: str | None = None
) -> Pretrained:
    """The model as the machines behind `spread` will run it. `downloads` replaces the hub's own cache folder."""
    revision = None if Path(name).is_dir() else PINNED.get(name) or _revision(kind, name, progress, downloads)
    (precision,) = spread(GpuJob(_precision, kind), [device])
    return Pretrained(name, revision, precision, device)


def _revision(kind: Encoded, name: str, progress: Progress, downloads: str | None) -> str:
    """The revision that was downloaded before, or else the hub's latest."""
    from huggingface_hub import snapshot_download

    snapshot = partial(snapshot_download, name, allow_patterns=["config.json", "modules.json"], cache_dir=downloads)
    with suppress(OSError, ValueError):
        return Path(snapshot(local_files_only=True)).name
    return Path(load_model(kind, name, snapshot, progress)).name


def _precision(kind: Encoded, wanted: Device) -> Precision:
    """The fastest that keeps the vectors, which are stored in 16 bits anyway. Integers would bend those of images."""
    device = choose_device(wanted)
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return "bfloat16"
    return "int8" if kind == "name" and has_integer_products(device) else "float32"


def downloaded_first(load: Callable[..., T]) -> T:
    """Call one of the hub's loaders. It goes online only for missing files, as an absent hub costs minutes."""
    with suppress(OSError, TypeError, ValueError):
        return load(local_files_only=True)
    return load()


def load_model(kind: Encoded, model: str, load: Callable[[], T], progress: Progress) -> T:
    """`load_files`, with transformers kept quiet."""
    from transformers.utils import logging

    label = f"Loading {model} (downloaded on first use)"
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        with torch.random.fork_rng([]):  # or a run's random numbers would depend on what the cache holds
            (loaded,) = (load_files(kind, model, load) for _ in progress([model], label))
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
    return loaded


def load_files(kind: Encoded, model: str, load: Callable[[], T]) -> T:
    """Call `load`, and turn the many ways in which it fails into one message."""
    try:
        return load()
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise InputError(
            f"Cannot load the {kind} model {model}: {cause}. "
            f"Give a hub name or a folder with --{kind}-model, or run --without {kind}."
        ) from error


@contextmanager
def models_kept() -> Iterator[None]:
    """A model that one run loads stays loaded for the others in this block."""
    with ExitStack() as unloading:
        token = _unloading.set(unloading)
        unloading.callback(_unloading.reset, token)
        yield


def release(unload: Callable[[], None]) -> None:
    """Free a model's memory: now, or at the end of `models_kept`."""
    if unloading := _unloading.get():
        unloading.callback(unload)
    else:
        unload()


def unit(vectors: Floats) -> Floats:
    """Rows scaled to length 1; zero rows stay."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return scaled


def mean_by_node(nodes: Ints, vectors: list[Halves]) -> Vectors:
    """The unit mean of each node's unit vectors, given one ascending node per vector."""
    distinct, starts = np.unique(nodes, return_index=True)
    means, bounds = storage.zeros(len(distinct), len(vectors[0]) if vectors else 0), np.append(starts, len(nodes))
    for rows in storage.blocks(len(distinct)):
        own = bounds[rows.start : rows.stop + 1]
        block = unit(np.array(vectors[own[0] : own[-1]], np.float32))
        sums = csr_array((np.ones(len(block), np.float32), np.arange(len(block)), own - own[0])) @ block
        means[rows] = unit(sums)
    return Vectors(distinct, means)
