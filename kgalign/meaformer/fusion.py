"""Dynamic cross-modal weighting: one transformer layer over each entity's modality vectors."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional


class CrossModalAttention(nn.Module):
    """Shapes: h and g are (entities, modalities, width); beta is (entities, heads, modalities, modalities)."""

    def __init__(self, width: int, *, heads: int, feed_forward: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.output = (nn.Linear(width, width, bias=False) for _ in range(4))
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)
        self.feed_forward = FeedForward(width, feed_forward, dropout) if feed_forward else nn.Identity()

    def attention(self, h: Tensor) -> Tensor:
        """beta_mj = softmax_j(Q_m . K_j / sqrt(dh)), with dropout, which so reaches the meta weights too."""
        query, key = self._by_head(self.query(h)), self._by_head(self.key(h))
        beta: Tensor = self.dropout((query @ key.mT / math.sqrt(key.shape[-1])).softmax(-1))
        return beta

    def forward(self, h: Tensor, beta: Tensor) -> Tensor:
        """g = LayerNorm(h + concat_heads(beta V) Wo), then the feed-forward block."""
        mixed = (beta @ self._by_head(self.value(h))).transpose(1, 2).flatten(2)
        g: Tensor = self.feed_forward(self.norm(h + self.dropout(self.output(mixed))))
        return g

    def _by_head(self, vectors: Tensor) -> Tensor:
        return torch.unflatten(vectors, -1, (self.heads, -1)).transpose(1, 2)


class FeedForward(nn.Module):
    """g = LayerNorm(g + ReLU(g W1) W2)"""

    def __init__(self, width: int, inner: int, dropout: float) -> None:
        super().__init__()
        self.block = nn.Sequential(nn.Linear(width, inner), nn.ReLU(), nn.Linear(inner, width), nn.Dropout(dropout))
        self.norm = nn.LayerNorm(width)

    def forward(self, g: Tensor) -> Tensor:
        output: Tensor = self.norm(g + self.block(g))
        return output


def meta_weights(beta: Tensor) -> Tensor:
    """(entities, modalities): a softmax over the attention that each modality receives."""
    _, heads, modalities, _ = beta.shape
    return (beta.sum((1, 2)) / math.sqrt(modalities * heads)).softmax(-1)


def fuse(h: Tensor, weights: Tensor) -> Tensor:
    """h^mu = concat_m(w_m * unit(h^m)), of shape (entities, modalities * width)."""
    return (weights[..., None] * functional.normalize(h, dim=-1)).flatten(1)
