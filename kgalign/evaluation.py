"""Measures links and rankings against gold links. Nothing that aligns imports this module."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kgalign.alignment import Alignment
from kgalign.graph import Floats, Ints
from kgalign.rows import among, distinct_rows, join
from kgalign.training.seeds import IriPair, locate

_MOST_COMPARISONS = 5 * 10**9


class LinkScores(NamedTuple):
    """`links` is the number that could be judged."""

    links: int
    precision: float
    recall: float
    f1: float


class RankScores(NamedTuple):
    hits_at_1: float
    hits_at_10: float
    mrr: float

    @classmethod
    def of(cls, ranks: Iterable[float]) -> "RankScores":
        """From ranks that count from 1."""
        values = np.fromiter(ranks, float)
        return cls(*(float(part.sum() / max(len(values), 1)) for part in (values <= 1, values <= 10, 1 / values)))


class Evaluation(NamedTuple):
    """`among_test` ranks each gold partner against the other gold partners only, as the paper does."""

    links: LinkScores
    among_all: RankScores
    among_test: RankScores


def score_links(
    links: Iterable[IriPair], gold: Iterable[IriPair], *, seeds: Iterable[IriPair] = (), complete: bool = False
) -> LinkScores:
    """Precision, recall and F1, whichever way round each pair is written. Seeds count neither as found nor as wanted.

    Unless the gold is `complete`, a link is judged only if one of its entities is in the gold.
    """
    found, wanted, given = (
        {frozenset(pair) for pair in pairs if len(set(pair)) == 2} for pairs in (links, gold, seeds)
    )
    covered = {iri for pair in wanted for iri in pair}
    found, wanted = {pair for pair in found - given if complete or pair & covered}, wanted - given
    right = len(found & wanted)
    return LinkScores(
        len(found),
        right / max(len(found), 1),
        right / max(len(wanted), 1),
        2 * right / max(len(found) + len(wanted), 1),
    )


def evaluate(alignment: Alignment, gold: Iterable[IriPair], *, complete: bool = False) -> Evaluation:
    """Score the links and the ranking. A gold pair with an entity that its graph lacks is a miss."""
    left, right, gold = alignment.left, alignment.right, list(gold)
    seeds = ((left.nodes[node], right.nodes[other]) for node, other in alignment.seeds.tolist())
    links = score_links((link[:2] for link in alignment), gold, seeds=seeds, complete=complete)
    return Evaluation(links, *score_ranking(alignment, gold))


def score_ranking(alignment: Alignment, gold: Iterable[IriPair]) -> tuple[RankScores, RankScores]:
    """Among all entities, and among the test entities."""
    located, unknown = locate(*alignment.graphs, {pair for pair in gold if pair[0] != pair[1]})
    tests = distinct_rows(np.array(list(located), np.int64).reshape(-1, 2))
    tests = tests[~among(tests, alignment.seeds)]
    among_all, among_test = (
        RankScores.of(np.append(ranks(alignment, tests, rivals), [np.inf] * len(unknown)))
        for rivals in (np.union1d(np.flatnonzero(alignment.right.linkable), tests[:, 1]), np.unique(tests[:, 1]))
    )
    return among_all, among_test


def ranks(alignment: Alignment, tests: Ints, rivals: Ints) -> Floats:
    """The rank of each (left, right) test pair among the sorted right nodes `rivals`. Ties share their mean rank.

    A left entity's candidates come first, by confidence. All other entities follow, by the CSLS of their embeddings.
    Where that would take more than `_MOST_COMPARISONS`, an even sample of the pairs that need it stands for the rest.
    """
    wanted = np.isin(alignment.candidates.pairs[:, 1], rivals)
    pairs, confidence = alignment.candidates.pairs[wanted], alignment.candidates.confidence[wanted]
    test, row = join(tests[:, 0], pairs[:, 0])
    is_partner, own = pairs[row, 1] == tests[test, 1], np.full(len(tests), -np.inf)
    own[test[is_partner]] = confidence[row[is_partner]]
    ahead = (np.sign(confidence[row] - own[test]) + 1) / 2 * ~is_partner
    result = (1.0 + np.bincount(test, ahead, len(tests))).astype(np.float32)
    if len(unlisted := np.flatnonzero(own == -np.inf)):
        sample = unlisted[:: math.ceil(len(unlisted) * len(rivals) / _MOST_COMPARISONS)]
        others = _ahead_by_csls(alignment, tests[sample], np.unique(tests[:, 0]), rivals, pairs)
        result[unlisted] = np.resize(result[sample] + others, len(unlisted))
    return result


def _ahead_by_csls(alignment: Alignment, tests: Ints, lefts: Ints, rivals: Ints, listed: Ints) -> Floats:
    """How many `rivals` beat each test pair's partner, leaving out the `listed` pairs. A tie counts half."""
    import torch
    from torch.nn.functional import normalize

    from kgalign.matching.neighbours import block_rows, nearest

    def units(rows: Ints) -> torch.Tensor:
        vectors = torch.from_numpy(alignment.embeddings[rows]).float()
        return normalize(vectors, out=vectors)

    keys = units(rivals + len(alignment.left))
    # The query's own term of CSLS is the same for all its rivals.
    crowding = nearest(keys, units(lefts), alignment.settings.csls_neighbours).scores.mean(1)
    test, row = join(tests[:, 0], listed[:, 0])
    columns, counts = np.searchsorted(rivals, listed[row, 1]), []
    for start in range(0, len(tests), size := block_rows(len(rivals), keys.device, at_least=64)):
        block, inside = tests[start : start + size], slice(*np.searchsorted(test, [start, start + size]))
        scores = torch.addmm(crowding, units(block[:, 0]), keys.T, beta=-1, alpha=2).numpy()
        scores[test[inside] - start, columns[inside]] = -np.inf
        own = scores[np.arange(len(block)), np.searchsorted(rivals, block[:, 1]), None]
        counts.append(((scores > own).sum(1) + (scores >= own).sum(1) - 1) / 2)
    return np.concatenate(counts)
