"""The clusters that stand under a review's answers."""

from dataclasses import replace

import numpy as np

from kgalign.clusters.result import Clustering
from kgalign.graph import Ints
from kgalign.numerics.components import components
from kgalign.numerics.rows import among, distinct_rows
from kgalign.resolve.clustering import Clusters, Rules, cluster
from kgalign.review.answers import NO_ANSWERS, Answers

_WITHIN_REACH = 0.1
"""An answer changes no cluster to which only pairs below this confidence lead."""


class ClusterStanding:
    """Accepted pairs are seeds, and rejected ones are forbidden. The candidates' confidences stay as they are.

    Args:
        answers: Each pair has its lower node first. Where accepted pairs would chain a rejected one together, those
            that come first are applied.

    Attributes:
        reviewed: The clustering with the answers applied.
    """

    def __init__(self, scored: Clustering, answers: Answers = NO_ANSWERS) -> None:
        self.scored, self.answers = scored, answers
        self.reviewed = _decided(scored, answers) if answers.total else scored

    def unapplied(self) -> Ints:
        """The accepted pairs that would join something that is ruled out."""
        return self.answers.accepted[~self.reviewed.is_joined(self.answers.accepted)]


def _decided(scored: Clustering, answers: Answers) -> Clustering:
    (accepted, rejected), rules, decided = answers, scored.rules, np.concatenate(answers)
    rules = rules._replace(
        together=np.concatenate([accepted, _without(rules.together, decided)]),
        apart=np.concatenate([rejected, _without(scored.forbidden, decided), scored.numbering.different]),
    )
    return replace(
        scored,
        rules=rules,
        partition=_clustered_again(scored, rules, decided.ravel()),
        seeds=distinct_rows(np.concatenate([accepted, _without(scored.seeds, decided)])),
        forbidden=distinct_rows(np.concatenate([rejected, _without(scored.forbidden, decided)])),
        doubted=_without(scored.doubted, decided),
    )


def _clustered_again(scored: Clustering, rules: Rules, touched: Ints) -> Clusters:
    """Only what the `touched` nodes can reach is clustered anew, so that an answer on a large run is quick."""
    count, threshold = len(scored.numbering), scored.settings.threshold
    likely = scored.pairs[scored.confidence >= min(threshold, _WITHIN_REACH)]
    labels = components(count, likely, rules.together, rules.duplicates)
    near = np.isin(labels, labels[touched])
    rows = near[scored.pairs].any(1)
    nearby = rules._replace(
        together=rules.together[near[rules.together[:, 0]]], duplicates=rules.duplicates[near[rules.duplicates[:, 0]]]
    )
    anew, before = cluster(count, scored.pairs[rows], scored.confidence[rows], nearby, threshold), scored.partition
    return Clusters(np.where(near, anew.labels, before.labels), np.where(near, anew.confidence, before.confidence))


def _without(pairs: Ints, others: Ints) -> Ints:
    return pairs[~among(pairs, others)]
