"""Exact neighbour search against the index: `python benchmarks/search.py RUN...`. See docs/speed.md.

It searches both ways among MEAformer's embeddings in each run folder, and among halves and quarters of them. Recall is
the share of the exact nearest neighbours that the index finds first: of all, and of those that are mutual.
"""

import math
import sys
import time
from unittest.mock import patch

import torch
from running import print_header, print_row
from torch.nn.functional import normalize

from kgalign.evidence.views import PROPOSALS
from kgalign.numerics import approximate, neighbours  # noqa: F401 - FAISS is not to be loaded on the clock
from kgalign_adapters import open_run


def search(left: torch.Tensor, right: torch.Tensor, exact_up_to: float) -> tuple[float, list[torch.Tensor]]:
    with patch.object(neighbours, "EXACT_UP_TO", exact_up_to):
        start = time.perf_counter()
        found = neighbours.nearest_both_ways(left, right, PROPOSALS)
    return time.perf_counter() - start, [side.indices[:, 0] for side in found]


if __name__ == "__main__":
    print_header("vectors a side", "width", "exact seconds", "index seconds", "recall", "recall of mutual")
    for folder in sys.argv[1:]:
        alignment = open_run(folder)
        sides = normalize(torch.from_numpy(alignment.embeddings)).tensor_split([len(alignment.left)])
        for step in (4, 2, 1):
            left, right = (side[::step].contiguous() for side in sides)
            (exact, (forward, backward)), (indexed, (found, _)) = (
                search(left, right, limit) for limit in (math.inf, 0)
            )
            agree, mutual = (found == forward).float(), backward[forward] == torch.arange(len(left))
            recalls = float(agree.mean()), float(agree[mutual].mean())
            print_row(f"{len(left):,}", left.shape[1], f"{exact:.1f}", f"{indexed:.1f}", *recalls)
