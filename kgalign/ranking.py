"""Where an alignment ranks the true partners. It serves evaluation alone."""

import math
from functools import cached_property

import numpy as np
import torch
from torch.nn import functional

from kgalign.alignment import Alignment
from kgalign.graph import Floats, Ints
from kgalign.numerics.neighbours import block_rows, nearest
from kgalign.numerics.rows import join

MOST_COMPARISONS = 5 * 10**9
"""Ranking each entity against all others grows with their square, and must stop somewhere."""


class Ranking:
    """Ranks (left, right) test pairs among the sorted right `nodes`, or among some of those.

    A left entity's candidates come first, by confidence. All other entities follow, by the CSLS of their embeddings.
    """

    def __init__(self, alignment: Alignment, tests: Ints, nodes: Ints) -> None:
        self.alignment, self.tests, self.nodes = alignment, tests, nodes

    def ranks(self, rivals: Ints) -> Floats:
        """Ties share their mean rank. Past `MOST_COMPARISONS`, a sample stands for the pairs that are not listed."""
        tests, candidates = self.tests, self.alignment.candidates
        wanted = np.isin(candidates.pairs[:, 1], rivals)
        pairs, confidence = candidates.pairs[wanted], candidates.confidence[wanted]
        test, row = join(tests[:, 0], pairs[:, 0])
        is_partner, own = pairs[row, 1] == tests[test, 1], np.full(len(tests), -np.inf)
        own[test[is_partner]] = confidence[row[is_partner]]
        ahead = (np.sign(confidence[row] - own[test]) + 1) / 2 * ~is_partner
        ranks = (1.0 + np.bincount(test, ahead, len(tests))).astype(np.float32)
        if len(unlisted := np.flatnonzero(own == -np.inf)):
            sample = unlisted[:: math.ceil(len(unlisted) * len(rivals) / MOST_COMPARISONS)]
            ranks[unlisted] = np.resize(ranks[sample] + self._ahead(tests[sample], rivals, pairs), len(unlisted))
        return ranks

    def _ahead(self, tests: Ints, rivals: Ints, listed: Ints) -> Floats:
        """How many `rivals` beat each test pair's partner by CSLS, leaving out the `listed` pairs."""
        crowding = self._crowding[np.searchsorted(self.nodes, rivals)]
        keys = self._units(rivals + len(self.alignment.left))
        test, row = join(tests[:, 0], listed[:, 0])
        columns, counts = np.searchsorted(rivals, listed[row, 1]), []
        for start in range(0, len(tests), size := block_rows(len(rivals), keys.device, at_least=64)):
            block, inside = tests[start : start + size], slice(*np.searchsorted(test, [start, start + size]))
            scores = torch.addmm(crowding, self._units(block[:, 0]), keys.T, beta=-1, alpha=2).numpy()
            scores[test[inside] - start, columns[inside]] = -np.inf
            own = scores[np.arange(len(block)), np.searchsorted(rivals, block[:, 1]), None]
            counts.append(((scores > own).sum(1) + (scores >= own).sum(1) - 1) / 2)
        return np.concatenate(counts)

    @cached_property
    def _crowding(self) -> torch.Tensor:
        """Each right node's term of CSLS. A left entity's is the same for all its rivals, and so changes no rank."""
        rights, lefts = self._units(self.nodes + len(self.alignment.left)), self._units(np.unique(self.tests[:, 0]))
        return nearest(rights, lefts, self.alignment.settings.csls_neighbours).scores.mean(1)

    def _units(self, rows: Ints) -> torch.Tensor:
        vectors = torch.from_numpy(self.alignment.embeddings[rows]).float()
        return functional.normalize(vectors, out=vectors)
