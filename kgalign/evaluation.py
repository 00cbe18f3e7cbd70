"""Measures links and rankings against gold links. Nothing that aligns imports this module."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kgalign.alignment import Alignment
from kgalign.graph import Floats, Ints
from kgalign.training.seeds import IriPair, locate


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
    left, right, gold = alignment.left, alignment.right, {pair for pair in gold if pair[0] != pair[1]}
    seeds = {(node, other) for node, other in alignment.seeds.tolist()}
    located, unknown = locate(left, right, gold)
    tests = np.array(sorted(located - seeds), np.int64).reshape(-1, 2)
    return Evaluation(
        score_links(
            ((link.left, link.right) for link in alignment),
            gold,
            seeds=((left.nodes[node], right.nodes[other]) for node, other in seeds),
            complete=complete,
        ),
        *(
            RankScores.of([*ranks(alignment, tests, rivals), *[np.inf] * len(unknown)])
            for rivals in (np.union1d(np.flatnonzero(right.linkable), tests[:, 1]), np.unique(tests[:, 1]))
        ),
    )


def ranks(alignment: Alignment, tests: Ints, rivals: Ints) -> Floats:
    """The rank of each (left, right) test pair among the sorted right nodes `rivals`. Ties share their mean rank.

    A left entity's candidates come first, by confidence. All other entities follow, by the CSLS of their embeddings.
    """
    import torch

    from kgalign.matching.neighbours import block_rows, csls_vectors

    if not len(tests):
        return np.empty(0, np.float32)
    embeddings = torch.tensor(alignment.embeddings, dtype=torch.float32)
    lefts, row_of_test = np.unique(tests[:, 0], return_inverse=True)
    queries, keys = csls_vectors(
        embeddings[lefts], embeddings[rivals + len(alignment.left)], alignment.settings.csls_neighbours
    )
    pairs, confidence = alignment.candidates.pairs, alignment.candidates.confidence
    listed = np.isin(pairs[:, 0], lefts) & np.isin(pairs[:, 1], rivals)
    rows, columns = np.searchsorted(lefts, pairs[listed, 0]), np.searchsorted(rivals, pairs[listed, 1])
    lead = 10.0 + np.unique(confidence[listed], return_inverse=True)[1]  # CSLS is at most 4

    result = np.empty(len(tests), np.float32)
    for start in range(0, len(lefts), size := block_rows(len(rivals))):
        scores = (queries[start : start + size] @ keys.T).numpy()
        inside = (rows >= start) & (rows < start + size)
        scores[rows[inside] - start, columns[inside]] = lead[inside]
        own = np.flatnonzero((row_of_test >= start) & (row_of_test < start + size))
        scores = scores[row_of_test[own] - start]
        wanted = scores[np.arange(len(own)), np.searchsorted(rivals, tests[own, 1]), None]
        result[own] = ((scores > wanted).sum(1) + 1 + (scores >= wanted).sum(1)) / 2
    return result
