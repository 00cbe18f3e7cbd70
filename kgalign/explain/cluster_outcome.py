"""A few sentences on which cluster an entity is in, and on what keeps two entities apart."""

import numpy as np

from kgalign.explain.cluster_explainer import ClusterExplainer
from kgalign.figures import counted, probability
from kgalign.graph import Ints
from kgalign.numerics.components import same_label
from kgalign.numerics.rows import among
from kgalign.resolve.agreement import disagreeing

_MOST_PAIRS = 500
"""Between two large clusters, the weakest pair is sought among this many, so that the page does not wait."""


def cluster_outcome(explainer: ClusterExplainer, node: int, *, with_iris: bool = True) -> str:
    def name(node: int) -> str:
        return explainer.label(0, node) + (f" <{explainer.iri(0, node)}>" if with_iris else "")

    reviewed, fellows = explainer.reviewed, explainer.fellows(node)
    outside = [other for _, other in explainer.pairs_of(0, node) if not explainer.are_one(node, other)]
    if fellows:
        sentences = [f"In a cluster with {counted(len(fellows), 'other')}, {_grounds(explainer, node, fellows)}."]
    elif not reviewed.numbering.linkable[node]:
        return "Alone: it was not read as an entity to link. `kgalign inspect` tells what is, and --type changes it."
    elif len(reviewed.fellows(node)) > 1:
        sentences = ["Several graphs have this IRI, so it needs no link."]
    else:
        sentences = ["Alone." if outside else "Alone: nothing is like it enough to be a candidate."]
    for other in outside[:1]:
        confidence = explainer.confidence(node, other)
        if confidence is None:
            sentences += [f"It is kept apart from {name(other)}.", obstacle(explainer, node, other)]
        elif not fellows or confidence >= reviewed.settings.threshold:
            best = f"Its best candidate{' outside it' if fellows else ''}, {name(other)},"
            sentences.append(f"{best} has a confidence of {probability(confidence)}")
            reason, threshold = obstacle(explainer, node, other), reviewed.settings.threshold
            sentences[-1] += f". {reason}" if reason else f", under the threshold of {threshold:g}."
    return " ".join(sentences)


def obstacle(explainer: ClusterExplainer, first: int, second: int) -> str:
    """Why two entities are not in one cluster. It is empty if they are, or if their own confidence is reason enough."""
    reviewed, numbering = explainer.reviewed, explainer.numbering
    if explainer.are_one(first, second):
        return ""

    def names(pairs: Ints) -> str:
        """One of the pairs that stand in the way, and the two themselves if they are such a pair."""
        if (np.sort(pairs, 1) == sorted((first, second))).all(1).any():
            return "They"
        one, other = (explainer.label(0, node) for node in pairs[0].tolist())
        return f"Their clusters hold “{one}” and “{other}”, which"

    between = np.stack(np.meshgrid(reviewed.fellows(first), reviewed.fellows(second)), -1).reshape(-1, 2)
    ruled_out = between[among(np.sort(between, 1), reviewed.rules.apart)]
    if len(rejected := ruled_out[among(np.sort(ruled_out, 1), reviewed.forbidden)]):
        return f"{names(rejected)} were rejected as a pair."
    if len(ruled_out):
        return f"{names(ruled_out)} are stated to be different."
    for rule, keys in zip(reviewed.settings.must_agree, reviewed.rules.keys, strict=True):
        if len(differing := between[disagreeing(between, [keys])]):
            return f"{names(differing)} differ in {rule}, which must agree."
    if (explainer.confidence(first, second) or 0) < reviewed.settings.threshold:
        return ""
    if len(numbering.graphs) > 1 and len(rivals := between[same_label(numbering.graph_of, between)]):
        return f"{names(rivals)} are of one graph and are not duplicates."
    scored = [(explainer.confidence(*pair) or 0, pair) for pair in between[:_MOST_PAIRS].tolist()]
    least, weakest = min(scored)
    if least < reviewed.settings.threshold:
        return f"{names(np.array([weakest]))} have a confidence of only {probability(least)}."
    return "Their other candidates leave too much doubt to join them."


def _grounds(explainer: ClusterExplainer, node: int, fellows: list[int]) -> str:
    statuses = {explainer.status(node, other) for other in fellows}
    if "accepted" in statuses:
        return "as accepted in review"
    if "doubted seed" in statuses:
        return "by a seed that the evidence is against"
    if "seed" in statuses:
        return "by a seed"
    return f"with a confidence of {probability(explainer.reviewed.partition.confidence[node])}"
