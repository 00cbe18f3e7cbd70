"""Approximate neighbours from a FAISS index, for sets too large to compare in full.

Keys are clustered, and coded in four bits for every four dimensions. A query scans its nearest clusters' codes for a
shortlist, and exact products then order that.
"""

import math
from functools import partial

import faiss
import numpy as np
import torch
from torch import Tensor

from kgalign.graph import Floats, Ints
from kgalign.numerics.spreading import Spread

_PROBES = 24
"""The clusters that a query looks in, which trades time for recall."""
_SHORTLIST = 4
"""Times the number of neighbours that is wanted."""
_TRAINING_PER_CLUSTER = 40
"""FAISS wants at least 39 vectors for each centroid."""
_BLOCK = 2**14
"""Queries at a time, which bounds the memory of their shortlists."""
_RANKED_AT_ONCE = 16
"""Queries whose shortlisted vectors fit a processor's cache."""


def nearest(queries: Tensor, keys: Tensor, k: int, spread: Spread) -> tuple[Tensor, Tensor]:
    """(queries, k) the products with, and the indices of, the best keys that were found, best first."""
    blocks = queries.split(_BLOCK)
    shortlists = spread(partial(_search, _index(keys), _SHORTLIST * k), (block.numpy() for block in blocks))
    found = []
    for block, shortlist in zip(blocks, shortlists, strict=True):
        # A query whose clusters hold too few keys gets the first keys in their place.
        members = torch.from_numpy(np.where(shortlist < 0, np.arange(shortlist.shape[1]) % len(keys), shortlist))
        products = torch.empty(members.shape)
        for rows, own, out in zip(*(each.split(_RANKED_AT_ONCE) for each in (block, members, products)), strict=True):
            torch.sum(torch.embedding(keys, own).mul_(rows[:, None]), 2, out=out)
        scores, places = products.topk(min(k, len(keys)))
        found.append((scores, members.gather(1, places)))
    return torch.cat([scores for scores, _ in found]), torch.cat([indices for _, indices in found])


def _index(keys: Tensor) -> faiss.Index:
    clusters, parts = max(min(int(math.sqrt(len(keys))), len(keys) // _TRAINING_PER_CLUSTER), 1), -(-keys.shape[1] // 4)
    layout = f"Pad{4 * parts},IVF{clusters},PQ{parts}x4fs"
    index = faiss.index_factory(keys.shape[1], layout, faiss.METRIC_INNER_PRODUCT)
    faiss.extract_index_ivf(index).nprobe = _PROBES
    sample = np.random.default_rng(0).choice(len(keys), max(_TRAINING_PER_CLUSTER * clusters, 1000))
    index.train(keys[sample].numpy())
    for block in keys.split(4 * _BLOCK):
        index.add(block.numpy())
    return index


def _search(index: faiss.Index, k: int, queries: Floats) -> Ints:
    faiss.omp_set_num_threads(torch.get_num_threads())
    found: Ints = index.search(queries, k)[1]
    return found
