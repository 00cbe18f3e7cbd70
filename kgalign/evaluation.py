"""Measures links and rankings against gold links. Nothing that aligns imports this module."""

from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np

from kgalign.alignment import Alignment
from kgalign.clusters.result import Clustering
from kgalign.graph import Ints
from kgalign.known import IriPair, locate
from kgalign.numerics.components import components, same_label
from kgalign.numerics.rows import among, distinct_rows


class LinkScores(NamedTuple):
    """`precision` is that of the `links` that could be judged. `precision_of_all` counts the `unjudged` as wrong."""

    links: int
    precision: float
    recall: float
    f1: float
    unjudged: int = 0
    precision_of_all: float = 0.0


class BCubed(NamedTuple):
    """Means over entities: the share of an entity's cluster that is right, and of its true cluster that was found."""

    precision: float
    recall: float
    f1: float


class ClusterScores(NamedTuple):
    """`pairwise` judges every pair within a cluster as a link, so large clusters weigh more in it."""

    pairwise: LinkScores
    b_cubed: BCubed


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
    return _link_scores(len(judged & wanted), len(judged), len(wanted), len(found) - len(judged))


def score_clusters(
    links: Iterable[IriPair],
    gold: Iterable[IriPair],
    *,
    seeds: Iterable[IriPair] = (),
    wrong: Iterable[IriPair] = (),
    complete: bool = False,
    entities: Iterable[str] = (),
) -> ClusterScores:
    """As `score_links`, for the clusters that chains of links make, and those that chains of gold links make.

    B-cubed is a mean over the gold's entities. If the gold is `complete`, it takes in all other `entities` too.
    """
    numbers = {iri: number for number, iri in enumerate(dict.fromkeys(entities))}
    found_pairs, gold_pairs, seed_pairs, denied = (
        np.array([[numbers.setdefault(iri, len(numbers)) for iri in pair] for pair in pairs], np.int64).reshape(-1, 2)
        for pairs in (links, gold, seeds, wrong)
    )
    found, true, given = (components(len(numbers), pairs) for pairs in (found_pairs, gold_pairs, seed_pairs))
    covered = np.isin(np.arange(len(numbers)), gold_pairs) | complete

    def new_pairs(*labels: Ints) -> int:
        """How many pairs share all these labels, and are not given."""
        return int((_class_sizes(*labels) - _class_sizes(given, *labels)).sum() // 2)

    denied = distinct_rows(np.sort(denied, 1))
    denied = denied[same_label(found, denied) & ~same_label(given, denied) & ~covered[denied].any(1)]
    unjudged = new_pairs(found, np.where(covered, 1 + np.arange(len(numbers)), 0)) - len(denied)
    pairwise = _link_scores(new_pairs(found, true), new_pairs(found) - unjudged, new_pairs(true), unjudged)

    shared = _class_sizes(found, true)
    precision, recall = (
        float((shared / _class_sizes(labels))[covered].sum() / max(covered.sum(), 1)) for labels in (found, true)
    )
    return ClusterScores(pairwise, BCubed(precision, recall, 2 * precision * recall / (precision + recall or 1)))


def evaluate_clusters(clustering: Clustering, gold: Iterable[IriPair], *, complete: bool = False) -> ClusterScores:
    """Score the clusters. The gold needs only enough links to chain each true cluster together.

    >>> graphs = [load("kg1.ttl"), load("kg2.ttl"), load("markets.csv")]
    >>> clustering = align_all(graphs, settings=Settings(without=("image",)))
    >>> evaluate_clusters(clustering, read_links("gold.tsv")).pairwise.recall > 0.9
    True
    """
    numbering, links = clustering.numbering, (link[:2] for link in clustering)
    seeds, entities = numbering.named(clustering.rules.together), compress(numbering.iris, numbering.linkable)
    return score_clusters(links, gold, seeds=seeds, complete=complete, entities=entities)


def _class_sizes(*labels: Ints) -> Ints:
    """For each entity, how many have all the labels that it has."""
    classes = np.zeros(len(labels[0]), np.int64)
    for each in labels:
        classes = np.unique(classes << 32 | each, return_inverse=True)[1]
    return np.bincount(classes)[classes]


def _link_scores(right: int, judged: int, wanted: int, unjudged: int) -> LinkScores:
    return LinkScores(
        links=judged,
        precision=right / max(judged, 1),
        recall=right / max(wanted, 1),
        f1=2 * right / max(judged + wanted, 1),
        unjudged=unjudged,
        precision_of_all=right / max(judged + unjudged, 1),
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
