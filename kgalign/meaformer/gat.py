"""The graph modality: a free vector per entity under graph attention with diagonal weights."""

from collections.abc import Callable
from functools import partial

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from kgalign.meaformer.sparse import Rows, SparseMatrix
from kgalign.numerics import storage

Lookup = Callable[[Tensor], Tensor]
"""(rows,) -> (rows, width)"""


class DiagonalAttention(nn.Module):
    """One layer. Head k gives i the sum of w_k * x_j, weighted by softmax_j(-LeakyReLU(a_k . [w_k*x_i ; w_k*x_j]))."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        bound = (2 * width) ** -0.5
        self.w = nn.Parameter(torch.ones(heads, width))
        self.a = nn.Parameter(torch.empty(heads, 2, width).uniform_(-bound, bound))

    def forward(self, x: Tensor, targets: Tensor, edges: Rows) -> Tensor:
        """From x (sources, width) to (targets, width). `targets` and the edges' columns are rows of x."""
        halves = (x @ (self.a * self.w[:, None]).flatten(0, 1).T).unflatten(1, (-1, 2))  # (sources, heads, 2)
        own = halves[..., 0].index_select(0, targets[edges.owners])
        scores = -functional.leaky_relu(own + halves[..., 1].index_select(0, edges.columns), 0.2)
        attention = _softmax_by_owner(scores, edges.owners, len(targets)).T.contiguous()
        heads = [
            edges._replace(values=alpha).times(x) * w for alpha, w in zip(attention, self.w / len(self.w), strict=True)
        ]
        mean: Tensor = sum(heads[1:], heads[0])
        return mean


class GraphEncoder(nn.Module):
    """Encodes entities from their neighbourhoods, touching only the edges that the wanted rows depend on."""

    def __init__(self, adjacency: csr_array, *, width: int, layers: int, heads: int) -> None:
        """`adjacency` is symmetric and has self-loops."""
        super().__init__()
        entities = adjacency.shape[0]
        self.adjacency = SparseMatrix(adjacency)
        self.x = nn.Parameter(torch.randn(entities, width) * entities**-0.5)
        self.layers = nn.ModuleList(DiagonalAttention(width, heads) for _ in range(layers))

    def forward(self, rows: Tensor, fan_out: int = 0) -> Tensor:
        """(rows,) -> (rows, width). `fan_out` samples that many neighbours each, and makes x's gradient sparse."""
        lookup: Lookup = partial(functional.embedding, weight=self.x, sparse=fan_out > 0)
        for depth in range(len(self.layers)):
            lookup = partial(self._layer, depth, lookup, fan_out)
        return lookup(rows)

    def tabulated(self) -> Lookup:
        """`forward` for going through all entities: the lower layers are computed once, not for every block."""
        lookup: Lookup = partial(torch.embedding, self.x)
        everyone = torch.arange(len(self.x), device=self.x.device)
        for depth in range(len(self.layers) - 1):
            table = torch.empty_like(self.x)
            for rows in storage.blocks(len(table)):
                table[rows] = self._layer(depth, lookup, 0, everyone[rows])
            lookup = partial(torch.embedding, table)
        return partial(self._layer, len(self.layers) - 1, lookup, 0)

    def _layer(self, depth: int, below: Lookup, fan_out: int, rows: Tensor) -> Tensor:
        edges = self.adjacency.take(rows, fan_out)
        sources, places = torch.cat([rows, edges.columns]).unique(return_inverse=True)
        targets, columns = places.split([len(rows), len(edges.columns)])
        output: Tensor = self.layers[depth](below(sources), targets, edges._replace(columns=columns))
        return output if depth == len(self.layers) - 1 else functional.elu(output)


def _softmax_by_owner(scores: Tensor, owners: Tensor, count: int) -> Tensor:
    """(edges, heads) -> the same, summing to 1 over the edges of each of `count` owners."""
    zeros = scores.new_zeros(count, scores.shape[1])
    peaks = zeros.scatter_reduce(0, owners[:, None].expand_as(scores), scores.detach(), "amax", include_self=False)
    weights = (scores - peaks[owners]).exp()
    return weights / zeros.index_add(0, owners, weights).index_select(0, owners)
