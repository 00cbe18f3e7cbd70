"""Measures links and rankings against gold links. Nothing that aligns imports this module."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kgalign.alignment import Alignment
from kgalign.known import IriPair, locate
from kgalign.numerics.rows import among, distinct_rows


class LinkScores(NamedTuple):
    """`precision` is that of the `links` that could be judged. `precision_of_all` counts the `unjudged` as wrong."""

    links: int
    precision: float
    recall: float
    f1: float
    unjudged: int = 0
    precision_of_all: float = 0.0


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
    links: Iterable[IriPair],
    gold: Iterable[IriPair],
    *,
    seeds: Iterable[IriPair] = (),
    wrong: Iterable[IriPair] = (),
    complete: bool = False,
) -> LinkScores:
    """Precision, recall and F1, whichever way round each pair is written. Seeds count neither as found nor as wanted.

    Unless the gold is `complete`, a link is judged only if one of its entities is in the gold or it is known `wrong`.
    """
    found, wanted, given, denied = (
        {frozenset(pair) for pair in pairs if len(set(pair)) == 2} for pairs in (links, gold, seeds, wrong)
    )
    covered = {iri for pair in wanted for iri in pair}
    found, wanted = found - given, wanted - given
    judged = {pair for pair in found if complete or pair & covered or pair in denied}
    right = len(judged & wanted)
    return LinkScores(
        links=len(judged),
        precision=right / max(len(judged), 1),
        recall=right / max(len(wanted), 1),
        f1=2 * right / max(len(judged) + len(wanted), 1),
        unjudged=len(found) - len(judged),
        precision_of_all=right / max(len(found), 1),
    )


def evaluate(alignment: Alignment, gold: Iterable[IriPair], *, complete: bool = False) -> Evaluation:
    """Score the links and the ranking. A gold pair with an entity that its graph lacks is a miss."""
    left, right, gold = alignment.left, alignment.right, list(gold)
    seeds = ((left.nodes[node], right.nodes[other]) for node, other in alignment.seeds.tolist())
    links = score_links((link[:2] for link in alignment), gold, seeds=seeds, complete=complete)
    return Evaluation(links, *score_ranking(alignment, gold))


def score_ranking(alignment: Alignment, gold: Iterable[IriPair]) -> tuple[RankScores, RankScores]:
    """Among all entities, and among the test entities."""
    from kgalign.ranking import Ranking  # which loads torch

    located, unknown = locate(*alignment.graphs, {pair for pair in gold if pair[0] != pair[1]})
    tests = distinct_rows(np.array(list(located), np.int64).reshape(-1, 2))
    tests = tests[~among(tests, alignment.seeds)]
    partners = np.unique(tests[:, 1])
    ranking = Ranking(alignment, tests, np.union1d(np.flatnonzero(alignment.right.linkable), partners))
    among_all, among_test = (
        RankScores.of(np.append(ranking.ranks(rivals), [np.inf] * len(unknown))) for rivals in (ranking.nodes, partners)
    )
    return among_all, among_test
