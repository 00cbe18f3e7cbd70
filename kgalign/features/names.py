"""Names as vectors of a multilingual sentence-transformers model."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kgalign.features.cache import Halves, VectorCache, digest
from kgalign.features.estimates import TokenTable, estimated, with_examples
from kgalign.features.integers import use_integers
from kgalign.features.pretrained import (
    NO_HUB_KERNELS,
    PINNED,
    Pretrained,
    downloaded_first,
    find_model,
    load_files,
    load_model,
    mean_by_node,
    release,
)
from kgalign.graph import Floats, Graph, Mask, Vectors
from kgalign.numerics.devices import batch_size, choose_device
from kgalign.numerics.rows import first_per_node
from kgalign.numerics.spreading import GpuJob, Spread, batched, on_threads
from kgalign.progress import Progress
from kgalign.settings import Settings

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

NAMES_PER_NODE = 2
"""Encoding is most of a first run's time. Further labels are compared by their spelling alone."""
_BATCH = 64
"""Names that a CPU encodes at a time."""
_MAX_TOKENS = 48
"""A longer name is cut, or a few would cost as much as all the others."""
_BYTES_PER_NAME = 2**21
"""What encoding takes of a card's memory, as an estimate."""
_FAITHFUL = 0.99
"""The least cosine of a vector that is worked out in integers with the exact one."""
_E5 = re.compile(r"(?<![a-z0-9])e5[-_](small|base|large)(?!-instruct)", re.IGNORECASE)
"""These models were trained with a prefix, which their files do not state."""
_PROBES = ("Lake Victoria", "Symphony No. 9 in D minor", "Gabriel García Márquez", "東京大学", "Волга", "1984")


def name_vectors(
    graphs: Sequence[Graph],
    settings: Settings,
    progress: Progress,
    spread: Spread = on_threads,
    wanted: Sequence[Mask] | None = None,
) -> list[Vectors]:
    """For each graph, the mean vector of every named node's best names. Those not `wanted` may be estimates."""
    tables = [first_per_node(graph.names, NAMES_PER_NODE) for graph in graphs]
    texts = [[graph.literals[name].text for name in table[:, 2]] for graph, table in zip(graphs, tables, strict=True)]
    exact = everything = {text for side in texts for text in side}
    if wanted is not None:
        sides = (compress(side, nodes[table[:, 0]]) for side, nodes, table in zip(texts, wanted, tables, strict=True))
        exact = with_examples({text for side in sides for text in side}, everything)
    vectors = encode_texts(exact, settings, progress, spread)
    if rest := sorted(everything - exact):
        model = settings.name_model
        vectors |= estimated(rest, vectors, load_files("name", model, partial(TokenTable, model, _downloads())))
    return [
        mean_by_node(table[:, 0], [vectors[text] for text in side]) for table, side in zip(tables, texts, strict=True)
    ]


def encode_texts(
    texts: Iterable[str], settings: Settings, progress: Progress, spread: Spread = on_threads
) -> dict[str, Halves]:
    """A vector for each text. The model is loaded only if the cache lacks one."""
    model = find_model("name", _full_name(settings.name_model), settings.device, progress, spread, _downloads())
    cache = VectorCache(f"name {model.identity}")
    keys = {text: digest(text.encode(errors="replace")) for text in sorted(set(texts))}
    known = cache.get(list(keys.values()))
    if missing := [text for text, key in keys.items() if key not in known]:
        try:
            batches = _batches(missing, load_model("name", model.name, partial(_encoder, model), progress))
            encoded = progress(spread(GpuJob(_encode, model), batches), "Encoding names", len(batches))
            for vectors, batch in zip(encoded, batches, strict=True):
                known |= cache.put([keys[text] for text in batch], vectors)
        finally:
            release(_encoder.cache_clear)
    return {text: known[key] for text, key in keys.items()}


def _full_name(model: str) -> str:
    """sentence-transformers lets its own models go by their last name."""
    if "/" in model or Path(model).exists():
        return model
    from sentence_transformers.util.misc import ORIGINAL_TRANSFORMER_MODELS

    return model if model.lower() in ORIGINAL_TRANSFORMER_MODELS else f"sentence-transformers/{model}"


def _downloads() -> str | None:
    return os.environ.get("SENTENCE_TRANSFORMERS_HOME")


def _batches(texts: list[str], encoder: "SentenceTransformer") -> list[list[str]]:
    """Each has texts of one token count. Padding would cost time, and make a vector depend on the rest of its batch."""
    size = batch_size(encoder.device, _BATCH, _BYTES_PER_NAME)
    by_length: dict[int, list[str]] = defaultdict(list)
    for some in batched(texts, size):
        mask = encoder.preprocess(some).get("attention_mask")
        lengths = [0] * len(some) if mask is None else mask.sum(1).tolist()  # static embeddings are never padded
        for text, length in zip(some, lengths, strict=True):
            by_length[length].append(text)
    return [batch for length in sorted(by_length) for batch in batched(by_length[length], size)]


def _encode(model: Pretrained, texts: Sequence[str]) -> Floats:
    return _vectors(model, _encoder(model), texts)


@lru_cache(maxsize=1)
def _encoder(model: Pretrained) -> "SentenceTransformer":
    """Loaded once in each process. It works in integers only if that does not bend this model's vectors."""
    encoder = _load(model)
    exact = _vectors(model, encoder, _PROBES)
    # Weights that a checkpoint lacks are drawn at random, and sentence-transformers does not tell.
    if model.name not in PINNED and not np.allclose(_vectors(model, _load(model), _PROBES), exact, atol=1e-4):
        raise ValueError("its files lack some of its weights, so its vectors change from load to load")
    if model.precision != "int8":
        return encoder
    use_integers(encoder)
    return encoder if (_vectors(model, encoder, _PROBES) * exact).sum(1).min() >= _FAITHFUL else _load(model)


def _load(model: Pretrained) -> "SentenceTransformer":
    from huggingface_hub import try_to_load_from_cache
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    device, options = str(choose_device(model.device)), NO_HUB_KERNELS.copy()
    load = partial(SentenceTransformer, model.name, revision=model.revision, device=device, model_kwargs=options)
    # Without its list of modules, a partly downloaded model would load all the same, with another pooling.
    modules = model.revision and try_to_load_from_cache(model.name, "modules.json", _downloads(), model.revision)
    encoder = (downloaded_first(load) if isinstance(modules, str) else load()).float()
    if not isinstance(encoder[0], StaticEmbedding):
        encoder.max_seq_length = min(encoder.max_seq_length or _MAX_TOKENS, _MAX_TOKENS)
    return encoder


def _vectors(model: Pretrained, encoder: "SentenceTransformer", texts: Sequence[str]) -> Floats:
    prompt = "query: " if _E5.search(Path(model.name).name) else None
    with model.autocast(encoder.device):
        return encoder.encode(
            list(texts), prompt=prompt, batch_size=len(texts), normalize_embeddings=True, show_progress_bar=False
        )
