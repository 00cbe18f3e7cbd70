"""Names as vectors of a multilingual sentence-transformers model."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import torch

from kgalign.features.cache import Halves, VectorCache, digest, model_identity
from kgalign.features.integers import has_integer_products, use_integers
from kgalign.features.pretrained import load_model, mean_by_node
from kgalign.graph import Floats, Graph, Vectors
from kgalign.numerics.devices import batch_size, choose_device, half_precision
from kgalign.numerics.rows import first_per_node
from kgalign.numerics.spreading import Spread, on_threads
from kgalign.progress import Progress
from kgalign.settings import Device, Settings

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

NAMES_PER_NODE = 2
_BATCH = 64
_MAX_TOKENS = 48
_BYTES_PER_NAME = 2**21
_FAITHFUL = 0.99
_PROBES = ("Lake Victoria", "Symphony No. 9 in D minor", "Gabriel García Márquez", "東京大学", "Волга", "1984")


def name_vectors(
    graphs: Sequence[Graph], settings: Settings, progress: Progress, spread: Spread = on_threads
) -> list[Vectors]:
    """For each graph, the mean vector of every named node's best names."""
    tables = [first_per_node(graph.names, NAMES_PER_NODE) for graph in graphs]
    texts = [[graph.literals[name].text for name in table[:, 2]] for graph, table in zip(graphs, tables, strict=True)]
    vectors = encode_texts((text for side in texts for text in side), settings, progress, spread)
    return [
        mean_by_node(table[:, 0], [vectors[text] for text in side]) for table, side in zip(tables, texts, strict=True)
    ]


def encode_texts(
    texts: Iterable[str], settings: Settings, progress: Progress, spread: Spread = on_threads
) -> dict[str, Halves]:
    """A vector for each text. The model is loaded only if the cache lacks one."""
    model, device = settings.name_model, settings.device
    cache = VectorCache(f"name {model_identity(model)}")
    keys = {text: digest(text.encode(errors="replace")) for text in sorted(set(texts))}
    known = cache.get(list(keys.values()))
    if missing := [text for text, key in keys.items() if key not in known]:
        try:
            batches = _batches(missing, load_model("name", model, partial(_encoder, model, device), progress))
            encoded = progress(spread(partial(_encode, model, device), batches), "Encoding names", len(batches))
            for vectors, batch in zip(encoded, batches, strict=True):
                known |= cache.put([keys[text] for text in batch], vectors)
        finally:
            _encoder.cache_clear()
    return {text: known[key] for text, key in keys.items()}


def _batches(texts: list[str], encoder: "SentenceTransformer") -> list[list[str]]:
    """Texts of one token count go together, and so have no padding to pay for."""
    size = batch_size(encoder.device, _BATCH, _BYTES_PER_NAME)
    starts = range(0, len(texts), size)
    tokens = torch.cat([encoder.preprocess(texts[start : start + size])["attention_mask"].sum(1) for start in starts])
    ordered = [texts[index] for index in tokens.argsort(stable=True).tolist()]
    return [ordered[start : start + size] for start in starts]


def _encode(model: str, device: Device, texts: Sequence[str]) -> Floats:
    return _vectors(_encoder(model, device), texts)


@lru_cache(maxsize=1)
def _encoder(model: str, wanted: Device) -> "SentenceTransformer":
    """Loaded once in each process. On a CPU it works in integers, unless that bends this model's vectors."""
    from sentence_transformers import SentenceTransformer

    device = choose_device(wanted)

    def load() -> SentenceTransformer:
        encoder = SentenceTransformer(model, device=str(device)).float()
        encoder.max_seq_length = min(encoder.max_seq_length or _MAX_TOKENS, _MAX_TOKENS)
        return encoder

    encoder = load()
    exact = _vectors(encoder, _PROBES)
    if not has_integer_products(device):
        return encoder
    use_integers(encoder)
    return encoder if (_vectors(encoder, _PROBES) * exact).sum(1).min() >= _FAITHFUL else load()


def _vectors(encoder: "SentenceTransformer", texts: Sequence[str]) -> Floats:
    with half_precision(encoder.device):
        return encoder.encode(list(texts), batch_size=len(texts), normalize_embeddings=True, show_progress_bar=False)
