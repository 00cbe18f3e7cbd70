"""What the name and image encoders share: loading a model, and averaging vectors by node."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from kgalign.errors import InputError
from kgalign.features.cache import Halves
from kgalign.graph import Floats, Ints, Vectors
from kgalign.numerics import storage
from kgalign.progress import Progress

T = TypeVar("T")


def load_model(kind: str, model: str, load: Callable[[], T], progress: Progress) -> T:
    """Call `load` quietly, and turn the many ways in which it fails into one message."""
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        (loaded,) = (load() for _ in progress([model], f"Loading {model} (downloaded on first use)"))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise InputError(
            f"Cannot load the {kind} model {model}: {cause}. "
            f"Give a hub name or a folder with --{kind}-model, or run --without {kind}."
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
    return loaded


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
