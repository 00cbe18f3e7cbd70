"""Names as vectors of a multilingual sentence-transformers model."""

from collections.abc import Iterable, Sequence

import torch

from kgalign.features.cache import VectorCache, digest, model_identity
from kgalign.features.pretrained import load_model, mean_by_node
from kgalign.graph import Floats, Graph, Vectors
from kgalign.progress import Progress
from kgalign.rows import first_per_node

NAMES_PER_NODE = 2
_BATCH = 128
_MAX_TOKENS = 48


def name_vectors(graphs: Sequence[Graph], model: str, device: torch.device, progress: Progress) -> list[Vectors]:
    """For each graph, the mean vector of every named node's best names."""
    tables = [first_per_node(graph.names, NAMES_PER_NODE) for graph in graphs]
    texts = [[graph.literals[name].text for name in table[:, 2]] for graph, table in zip(graphs, tables, strict=True)]
    vectors = encode_texts((text for side in texts for text in side), model, device, progress)
    return [
        mean_by_node(table[:, 0], [vectors[text] for text in side]) for table, side in zip(tables, texts, strict=True)
    ]


def encode_texts(texts: Iterable[str], model: str, device: torch.device, progress: Progress) -> dict[str, Floats]:
    """A vector for each text. The model is loaded only if the cache lacks one."""
    cache = VectorCache(f"name {model_identity(model)}")
    keys = {text: digest(text.encode(errors="replace")) for text in sorted(set(texts))}
    known = cache.get(list(keys.values()))
    if missing := [text for text, key in keys.items() if key not in known]:
        from sentence_transformers import SentenceTransformer

        encoder = load_model("name", model, lambda: SentenceTransformer(model, device=str(device)), progress)
        encoder.max_seq_length = min(encoder.max_seq_length or _MAX_TOKENS, _MAX_TOKENS)
        # Batches of one token count have no padding to pay for.
        tokens = encoder.tokenizer(missing, truncation=True, max_length=_MAX_TOKENS)["input_ids"]
        missing = [text for _, text in sorted(zip(map(len, tokens), missing, strict=True))]
        for start in progress(range(0, len(missing), _BATCH), "Encoding names"):
            batch = missing[start : start + _BATCH]
            vectors = encoder.encode(batch, batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False)
            known |= cache.put([keys[text] for text in batch], vectors)
    return {text: known[key] for text, key in keys.items()}
