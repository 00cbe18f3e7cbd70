"""The graph modality: a free vector per entity under graph attention with diagonal weights."""

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from kgalign.model.sparse import Rows, SparseMatrix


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

    def forward(self, rows: Tensor) -> Tensor:
        """(rows,) -> (rows, width)"""
        return self._after(len(self.layers), rows)

    def _after(self, depth: int, rows: Tensor) -> Tensor:
        """The output of the first `depth` layers."""
        edges = self.adjacency.take(rows)
        if depth == 1:
            x: Tensor = self.x
        else:
            sources, columns = edges.columns.unique(return_inverse=True)
            x = functional.elu(self._after(depth - 1, sources))
            rows, edges = torch.searchsorted(sources, rows), edges._replace(columns=columns)
        output: Tensor = self.layers[depth - 1](x, rows, edges)
        return output


def _softmax_by_owner(scores: Tensor, owners: Tensor, count: int) -> Tensor:
    """(edges, heads) -> the same, summing to 1 over the edges of each of `count` owners."""
    zeros = scores.new_zeros(count, scores.shape[1])
    peaks = zeros.scatter_reduce(0, owners[:, None].expand_as(scores), scores.detach(), "amax", include_self=False)
    weights = (scores - peaks[owners]).exp()
    return weights / zeros.index_add(0, owners, weights).index_select(0, owners)
