"""All that there is to say about one entity."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kgalign.clusters.result import Clustering, Result
from kgalign.explain.cluster_explainer import ClusterExplainer
from kgalign.explain.cluster_outcome import cluster_outcome
from kgalign.explain.comparison import Comparison, Entity
from kgalign.explain.explainer import Explainer
from kgalign.explain.outcome import outcome
from kgalign.explain.search import find_one
from kgalign.review.answers import NO_ANSWERS, Answers, Standing
from kgalign.review.cluster_standing import ClusterStanding


class NamedMember(NamedTuple):
    graph: int
    iri: str
    name: str
    confidence: float


@dataclass(frozen=True)
class Explanation:
    """An entity, a sentence on what became of it and why, and its best candidates with the facts on each.

    In a run that gives clusters, the entity is on the left of each comparison, and `cluster` has its cluster's members.
    """

    entity: Entity
    outcome: str
    threshold: float
    candidates: list[Comparison]
    cluster: list[NamedMember] = field(default_factory=list)


def explain(alignment: Result, entity: str, *, top: int = 3, answers: Answers = NO_ANSWERS) -> Explanation:
    """Why an entity of any of the graphs was linked, or was not.

    >>> print(explain(open_run("countries"), "Ecuador").outcome)
    Linked to Équateur ...

    Args:
        entity: Its IRI, its name, or a part of its name that no other entity has.
        top: How many candidates to compare it with.
        answers: What a review has accepted and rejected since.

    Raises:
        InputError: No entity fits, or several do.
    """
    if isinstance(alignment, Clustering):
        return _in_clusters(ClusterExplainer(ClusterStanding(alignment, answers)), entity, top)
    explainer = Explainer(Standing(alignment, answers))
    side, node = find_one(entity, explainer.searches, explainer.describers)
    return Explanation(
        entity=explainer.entity(side, node),
        outcome=outcome(explainer, side, node),
        threshold=alignment.settings.threshold,
        candidates=[explainer.compare(*pair) for pair in explainer.pairs_of(side, node)[:top]],
    )


def _in_clusters(explainer: ClusterExplainer, entity: str, top: int) -> Explanation:
    """A name that several members of one cluster have stands for the first of them."""
    reviewed, numbering = explainer.reviewed, explainer.numbering

    def cluster_of(graph: int, node: int) -> int:
        return int(reviewed.partition.labels[explainer.address(graph, node)[1]])

    _, node = explainer.address(*find_one(entity, explainer.searches, explainer.describers, cluster_of))
    members = reviewed.fellows(node).tolist() if explainer.fellows(node) else []
    return Explanation(
        entity=explainer.entity(0, node),
        outcome=cluster_outcome(explainer, node),
        threshold=reviewed.settings.threshold,
        candidates=[explainer.compare(*pair) for pair in explainer.pairs_of(0, node)[:top]],
        cluster=[
            NamedMember(
                numbering.locate(member)[0] + 1,
                explainer.iri(0, member),
                explainer.label(0, member),
                float(reviewed.partition.confidence[member]),
            )
            for member in members
        ],
    )
