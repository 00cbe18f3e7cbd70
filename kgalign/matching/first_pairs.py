"""First pairs from similarity alone, and two checks that they are more than look-alikes.

Any two graphs have most-similar pairs: an album and its title song, two brothers. Decoys show how good such a pair can
look without being true: a node's best match in its own graph is known to be wrong. The first pairs convince if they
stand out from the decoys, or else if edges, which had no part in choosing them, join them alike in both graphs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from kgalign.features.bags import neighbours
from kgalign.graph import Floats, Graph, Ints, Mask
from kgalign.matching.pairs import Pairs
from kgalign.matching.views import View
from kgalign.numerics.kernels import margins
from kgalign.numerics.neighbours import block_rows, top
from kgalign.numerics.spreading import on_threads

_CLEAREST_SHARE = 0.4
_SAMPLE = 2500
_PER_DECOY = 3
_ENOUGH = 10
_SHARED_EDGES = 0.3
_TIE = 1e-3


@dataclass(frozen=True)
class FirstPairs:
    """`mutual` are the (n, 2) pairs in which each node is the other's best, those with the widest lead first."""

    mutual: Ints
    stand_out: bool

    @property
    def clearest(self) -> Ints:
        return self.mutual[: max(int(len(self.mutual) * _CLEAREST_SHARE), _ENOUGH)]


def find_first_pairs(views: Sequence[View], nodes: tuple[Mask, Mask], random: np.random.Generator) -> FirstPairs:
    """Compare `nodes` by the sum of the views."""
    pairs = Pairs.union((view.propose().table() for view in views), (len(nodes[0]), len(nodes[1])))
    pairs = pairs[nodes[0][pairs.left] & nodes[1][pairs.right]]
    if not len(pairs):
        return FirstPairs(pairs.table, stand_out=False)
    total = np.sum([view.weight * np.maximum(view.similarity(pairs), 0) for view in views], 0)
    lead = np.minimum(*(margins(total, side, count) for side, count in zip(pairs.sides, pairs.shape, strict=True)))
    mutual = pairs.table[np.argsort(-lead, kind="stable")[: (lead > _TIE).sum()]]
    return FirstPairs(mutual, _stand_out(views, nodes, random))


def edges_agree(graphs: tuple[Graph, Graph], pairs: Ints) -> bool:
    """Whether a fair share of the edges among the paired nodes of the sparser graph is in the other graph too."""
    left, right = (neighbours(graph)[nodes][:, nodes] for graph, nodes in zip(graphs, pairs.T, strict=True))
    both, *each = ((edges.sum() - len(pairs)) / 2 for edges in (left.multiply(right), left, right))
    return bool(both >= max(_ENOUGH, _SHARED_EDGES * min(each)))


def _stand_out(views: Sequence[View], nodes: tuple[Mask, Mask], random: np.random.Generator) -> bool:
    """Whether, above some level of similarity or of lead, matches across the graphs far outnumber decoys."""
    seen = [np.flatnonzero(nodes[side] & np.any([view.present[side] for view in views], 0)) for side in (0, 1)]
    own = int(len(seen[1]) < len(seen[0]))
    sample = random.permutation(seen[own])[:_SAMPLE]
    targets, decoys = (_best_and_lead(views, sample, own, other, nodes[other]) for other in (1 - own, own))
    for target, decoy in zip(targets, decoys, strict=True):
        levels = np.sort(target[targets[0] > decoys[0]])[::-1]  # a match must beat its own node's decoy
        as_good = len(decoy) - np.searchsorted(np.sort(decoy), levels - _TIE)
        if (np.arange(1, len(levels) + 1) >= _PER_DECOY * as_good + min(_ENOUGH, len(sample) / 2)).any():
            return True
    return False


def _best_and_lead(views: Sequence[View], sample: Ints, own: int, other: int, allowed: Mask) -> tuple[Floats, Floats]:
    """For nodes of graph `own`: the similarity of their best match in graph `other`, and its lead over the next."""
    barred = torch.from_numpy(np.flatnonzero(~allowed))

    def two_best(rows: Ints) -> Floats:
        total = torch.zeros(len(rows), len(allowed))
        for view in views:
            total.add_(view.block(rows, own, other).clamp_(min=0).cpu(), alpha=view.weight)
        total.index_fill_(1, barred, 0)
        if own == other:
            total[np.arange(len(rows)), rows] = 0
        found: Floats = functional.pad(top(total, 2).scores, (0, 1))[:, :2].numpy()  # a graph may have one node
        return found

    size = block_rows(len(allowed), torch.device("cpu"), at_least=32)
    best, second = np.concatenate(list(on_threads(two_best, np.array_split(sample, -(-len(sample) // size))))).T
    return best, best - second
