"""The MEAformer module. All entities share one index and one set of weights."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from scipy.sparse import csr_array, issparse
from torch import Tensor, nn

from kgalign.graph import Floats
from kgalign.meaformer.fusion import CrossModalAttention, fuse, meta_weights
from kgalign.meaformer.gat import GraphEncoder
from kgalign.meaformer.loss import contrastive_loss
from kgalign.meaformer.sparse import SparseMatrix
from kgalign.numerics import storage
from kgalign.settings import Settings

Inputs = Mapping[str, csr_array | Floats]
"""A matrix with a row per entity for each modality. That of "graph" is the adjacency."""


class Encoded(NamedTuple):
    """h (rows, modalities, width), beta (rows, heads, modalities, modalities), weights (rows, modalities), h^mu."""

    h: Tensor
    beta: Tensor
    weights: Tensor
    embedding: Tensor


class BagEncoder(nn.Module):
    """One linear layer over sparse counts. It starts as small as a layer with `inputs` inputs would."""

    def __init__(self, bags: csr_array, width: int, inputs: int) -> None:
        super().__init__()
        bound = inputs**-0.5
        self.bags = SparseMatrix(bags)
        self.weight = nn.Parameter(torch.empty(bags.shape[1], width).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(width).uniform_(-bound, bound))

    def forward(self, rows: Tensor) -> Tensor:
        return self.bags.take(rows).times(self.weight) + self.bias


class VectorEncoder(nn.Module):
    """One linear layer over a frozen model's vectors."""

    vectors: Tensor

    def __init__(self, vectors: Floats, width: int) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.from_numpy(vectors), persistent=False)
        self.linear = nn.Linear(vectors.shape[1], width)

    def forward(self, rows: Tensor) -> Tensor:
        output: Tensor = self.linear(self.vectors[rows])
        return output


class MEAformer(nn.Module):
    """Embeds entities from whichever modalities `inputs` holds."""

    def __init__(self, inputs: Inputs, settings: Settings) -> None:
        super().__init__()
        self.modalities = tuple(inputs)
        self.entities: int = next(iter(inputs.values())).shape[0]
        self.width, self.temperature = settings.width, settings.temperature
        self.encoders = nn.ModuleDict({name: _encoder(name, matrix, settings) for name, matrix in inputs.items()})
        self.fusion = CrossModalAttention(
            settings.width, heads=settings.attention_heads, feed_forward=settings.feed_forward, dropout=settings.dropout
        )
        self.s = nn.Parameter(torch.zeros(len(inputs)))

    @property
    def device(self) -> torch.device:
        return self.s.device

    def forward(self, rows: Tensor, fan_out: int = 0) -> Encoded:
        """Encode the entities `rows`, and no others. See `GraphEncoder.forward` for `fan_out`."""
        encoders = self.encoders.values()
        return self._fuse([each(rows, fan_out) if isinstance(each, GraphEncoder) else each(rows) for each in encoders])

    def loss(self, encoded: Encoded, pairs: int) -> Tensor:
        """L(h^mu) + ICL + LICL, for rows that hold `pairs` left entities, their partners, then replayed negatives."""
        h, beta = encoded.h[: 2 * pairs], encoded.beta[: 2 * pairs]
        total = contrastive_loss(encoded.embedding, pairs, self.temperature)
        for vectors in (h, self.fusion(h, beta)):
            losses = torch.stack([contrastive_loss(z, pairs, self.temperature) for z in vectors.unbind(1)])
            total = total + (torch.exp(-self.s) * losses + self.s).sum()
        return total

    @torch.no_grad()
    def embed(self) -> tuple[Tensor, Tensor]:
        """h^mu and the meta weights of every entity."""
        everyone, count = torch.arange(self.entities, device=self.device), len(self.modalities)
        encoders = [each.tabulated() if isinstance(each, GraphEncoder) else each for each in self.encoders.values()]
        embedding = storage.zeros_on(self.device, self.entities, count * self.width)
        weights = embedding.new_empty(self.entities, count)
        for rows in storage.blocks(self.entities):
            _, _, weights[rows], embedding[rows] = self._fuse([encoder(everyone[rows]) for encoder in encoders])
        return embedding, weights

    def _fuse(self, vectors: list[Tensor]) -> Encoded:
        h = torch.stack(vectors, 1)
        beta = self.fusion.attention(h)
        weights = meta_weights(beta)
        return Encoded(h, beta, weights, fuse(h, weights))


def _encoder(modality: str, matrix: csr_array | Floats, settings: Settings) -> nn.Module:
    if not issparse(matrix):
        return VectorEncoder(matrix, settings.width)
    if modality == "graph":
        return GraphEncoder(matrix, width=settings.width, layers=settings.graph_layers, heads=settings.graph_heads)
    padded = settings.pad_bags and modality in ("relation", "attribute")
    return BagEncoder(matrix, settings.width, settings.bag_size if padded else matrix.shape[1])
