"""Estimates a sentence model's vectors from its token embeddings alone, a hundred times faster than it encodes.

A ridge regression from the mean of a text's token embeddings to its vector is fitted to the texts that were encoded.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from random import Random

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from kgalign.features.cache import Halves
from kgalign.features.pretrained import PINNED, downloaded_first
from kgalign.numerics import storage

EXAMPLES = 2000
"""The regression needs this many encoded texts."""
_MOST_EXAMPLES = 20_000
"""More would only make it slower."""
_RIDGE = 0.3
"""The penalty, for inputs of unit length. There are hardly more examples than dimensions."""
_WORTH_ESTIMATING = 0.2
"""A smaller share of the texts is encoded with the rest."""


class TokenTable:
    """A pinned BERT's tokenizer and token embeddings. These are mapped from its file, and the model is not loaded."""

    def __init__(self, model: str, downloads: str | None) -> None:
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        def file(name: str) -> str:
            return downloaded_first(partial(hf_hub_download, model, name, revision=PINNED[model], cache_dir=downloads))

        self.tokenizer = Tokenizer.from_file(file("tokenizer.json"))
        self.tokenizer.no_padding()
        with safe_open(file("model.safetensors"), "pt") as weights:
            self.embeddings: Tensor = weights.get_tensor("embeddings.word_embeddings.weight")

    def means(self, texts: Sequence[str]) -> Tensor:
        """(texts, width) unit vectors."""
        readable = [text.encode(errors="replace").decode() for text in texts]
        tokens = [each.ids for each in self.tokenizer.encode_batch_fast(readable, add_special_tokens=False)]
        starts = torch.tensor([0, *map(len, tokens[:-1])]).cumsum(0)
        flat = torch.tensor([token for own in tokens for token in own], dtype=torch.int64)
        return functional.normalize(functional.embedding_bag(flat, self.embeddings, starts))


def with_examples(wanted: set[str], texts: set[str]) -> set[str]:
    """Which of `texts` to encode: those `wanted`, and enough others to estimate the rest by."""
    if len(texts) - max(len(wanted), EXAMPLES) < _WORTH_ESTIMATING * len(texts):
        return texts
    return wanted.union(Random(0).sample(sorted(texts - wanted), max(EXAMPLES - len(wanted), 0)))


def estimated(texts: Sequence[str], encoded: Mapping[str, Halves], table: TokenTable) -> dict[str, Halves]:
    """A vector for each of `texts`, among those that were `encoded`."""
    examples = sorted(encoded)[:: len(encoded) // _MOST_EXAMPLES + 1]
    inputs, targets = table.means(examples), torch.from_numpy(np.array([encoded[text] for text in examples])).float()
    centre, mean = inputs.mean(0), targets.mean(0)
    inputs -= centre
    mapping = torch.linalg.solve(inputs.T @ inputs + _RIDGE * torch.eye(len(centre)), inputs.T @ targets)
    vectors: dict[str, Halves] = {}
    for rows in storage.blocks(len(texts)):
        block = torch.addmm(mean, table.means(texts[rows]) - centre, mapping)
        vectors.update(zip(texts[rows], block.half().numpy(), strict=True))
    return vectors
