"""Nearest neighbours between two sets of vectors, a block of rows at a time."""

import sys
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from kgalign.numerics.devices import batch_size
from kgalign.numerics.spreading import Spread, on_threads

BLOCK_CELLS = 2**23
"""Similarities that are held at a time: 32 MB."""
EXACT_UP_TO = 9000
"""Exact search costs the product of the sets' sizes, and an index their sum. At this quotient, an index halves it."""
_CHUNK = 12
"""Columns of which only the largest is ranked at first, as a maximum is much cheaper than a top k."""


class Neighbours(NamedTuple):
    """The best few of the other set for each vector, best first. Both are (vectors, k)."""

    scores: Tensor
    indices: Tensor


def nearest(queries: Tensor, keys: Tensor, k: int, spread: Spread = on_threads) -> Neighbours:
    """The `k` keys with the largest dot product, for each query. Among large sets a few may be missed."""
    if _needs_index(queries, keys):
        from kgalign.numerics import approximate

        return Neighbours(*approximate.nearest(queries, keys, k, spread))
    found = [top(block @ keys.T, k) for block in queries.split(block_rows(len(keys), keys.device, at_least=64))]
    return Neighbours(*map(torch.cat, zip(*found, strict=True)))


def nearest_both_ways(
    left: Tensor, right: Tensor, k: int, spread: Spread = on_threads
) -> tuple[Neighbours, Neighbours]:
    """`nearest(left, right)` and `nearest(right, left)`: from one pass over the products, or from two indexes."""
    if _needs_index(left, right):
        return nearest(left, right, k, spread), nearest(right, left, k, spread)
    if len(left) < len(right):  # the smaller set is the one that is held whole
        return nearest_both_ways(right, left, k, spread)[::-1]
    found, start = [], 0
    best = Neighbours(right.new_empty(len(right), 0), right.new_empty(len(right), 0, dtype=torch.int64))
    # A slice would take the whole of its tensor along to another machine.
    blocks = (block.clone() for block in left.split(block_rows(len(right), right.device)))
    for of_rows, new in spread(partial(_both_ways, right, k), blocks):
        found.append(of_rows)
        merged = top(torch.cat([best.scores, new.scores], 1), k)
        best = Neighbours(merged.scores, torch.cat([best.indices, new.indices + start], 1).gather(1, merged.indices))
        start += len(of_rows.scores)
    return Neighbours(*map(torch.cat, zip(*found, strict=True))), best


def _needs_index(left: Tensor, right: Tensor) -> bool:
    if sys.platform == "darwin":  # there, FAISS and torch each bring an OpenMP runtime, and the two clash
        return False
    is_large = len(left) * len(right) > EXACT_UP_TO * (len(left) + len(right))
    return is_large and left.device.type == "cpu" and left.shape[1] > 0


def _both_ways(keys: Tensor, k: int, queries: Tensor) -> tuple[Neighbours, Neighbours]:
    scores = queries @ keys.T
    return top(scores, k), top(scores.T, k)


def csls_vectors(left: Tensor, right: Tensor, k: int, spread: Spread = on_threads) -> tuple[Tensor, Tensor]:
    """Vectors whose dot product is CSLS: 2 cos(i, j) less the mean cosine of i's and of j's `k` nearest."""
    left, right = functional.normalize(left), functional.normalize(right)
    of_left, of_right = (found.scores.mean(1, keepdim=True) for found in nearest_both_ways(left, right, k, spread))
    return (
        torch.cat([2 * left, -of_left, torch.ones_like(of_left)], 1),
        torch.cat([right, torch.ones_like(of_right), -of_right], 1),
    )


def mutual_nearest(left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
    """The (n, 2) pairs in which each is the other's nearest, and their (n,) scores."""
    forward, backward = nearest_both_ways(left, right, 1)
    rows = torch.arange(len(left), device=left.device)
    mutual = backward.indices[forward.indices[:, 0], 0] == rows
    return torch.stack([rows, forward.indices[:, 0]], 1)[mutual], forward.scores[mutual, 0]


def block_rows(columns: int, device: torch.device, *, at_least: int = 1024) -> int:
    """How many rows of scores to hold at a time."""
    return batch_size(device, max(BLOCK_CELLS // max(columns, 1), at_least), 8 * max(columns, 1))


def top(scores: Tensor, k: int) -> Neighbours:
    """topk along rows. The k best lie in the k chunks with the best maxima, and maxima are far cheaper to find."""
    rows, columns = scores.shape
    chunks = columns // _CHUNK
    if chunks <= 2 * k:
        return Neighbours(*scores.topk(min(k, columns)))
    whole = chunks * _CHUNK
    if scores.is_contiguous():
        maxima = scores[:, :whole].unflatten(1, (_CHUNK, chunks)).amax(1)
    else:
        maxima = scores.T[:whole].unflatten(0, (_CHUNK, chunks)).amax(0).T
    members = maxima.topk(k, sorted=False).indices[..., None] + torch.arange(0, whole, chunks, device=scores.device)
    rest = torch.arange(whole, columns, device=scores.device).expand(rows, -1)
    shortlist = torch.cat([members.flatten(1), rest], 1)
    best = scores.gather(1, shortlist).topk(k)
    return Neighbours(best.values, shortlist.gather(1, best.indices))
