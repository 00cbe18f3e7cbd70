"""One sentence on what became of an entity, and why."""

from collections.abc import Callable

from kgalign.explain.explainer import Explainer
from kgalign.figures import probability
from kgalign.known import Pair, stated_different

_REJECTED_NAMED = 3
"""More would bury the best candidate that is left."""
_LINKED = {
    "accepted": "Linked to {}, as accepted in review.",
    "seed": "Linked to {}, which was given as a seed.",
    "doubted seed": "Linked to {}, which was given as a seed. The evidence is against it.",
    "same IRI": "Both graphs have this IRI, so it needs no link.",
}


def outcome(explainer: Explainer, side: int, node: int, *, with_iris: bool = True) -> str:
    def name(side: int, node: int) -> str:
        label = explainer.label(side, node)
        return f"{label} <{explainer.graphs[side].nodes[node]}>" if with_iris else label

    settings, pairs = explainer.scored.settings, explainer.pairs_of(side, node)
    if explainer.partner(side, node) is not None:
        if sentence := _LINKED.get(explainer.status(*pairs[0])):
            return sentence.format(name(1 - side, pairs[0][1 - side]))
        confidence = probability(explainer.confidence(*pairs[0]) or 0)
        return f"Linked to {name(1 - side, pairs[0][1 - side])} with a confidence of {confidence}."

    duplicates = explainer.standing.reviewed.duplicates[side]
    for stand_in in duplicates[duplicates[:, 0] == node, 1].tolist():
        twin = f"nothing tells it apart from {name(side, stand_in)}"
        if explainer.partner(side, stand_in) is None:
            return f"Unmatched: {twin}, which stands for it and is unmatched too."
        if settings.many:
            return f"A duplicate: {twin}, whose link it shares."
        return f"Unmatched: {twin}, which has the link. With --many, both are linked."
    if not explainer.graphs[side].linkable[node]:
        return (
            "Unmatched: it was not read as an entity to link. `kgalign inspect` tells what is, and --type changes it."
        )
    return f"Unmatched: {_why_unmatched(explainer, side, pairs, name)}"


def _why_unmatched(explainer: Explainer, side: int, pairs: list[Pair], name: Callable[[int, int], str]) -> str:
    if not pairs:
        return "nothing that is still free in the other graph is like it enough to be a candidate."
    rejected = [pair for pair in pairs if explainer.status(*pair) == "rejected"]
    standing = [pair for pair in pairs if pair not in rejected]
    reasons = [
        f"{name(1 - side, pair[1 - side])} {_why_ruled_out(explainer, pair)}." for pair in rejected[:_REJECTED_NAMED]
    ]
    if standing:
        best, threshold = standing[0][1 - side], explainer.scored.settings.threshold
        confidence = explainer.confidence(*standing[0]) or 0
        reason = f"{'Its best other' if rejected else 'its best'} candidate, {name(1 - side, best)}, "
        reason += f"has a confidence of {probability(confidence)}"
        reason += f", under the threshold of {threshold:g}" if confidence < threshold else ""
        if (rival := explainer.partner(1 - side, best)) is not None:
            reason += f", and is linked to {name(side, rival)}"
        reasons.append(f"{reason}.")
        second = (explainer.confidence(*standing[1]) or 0) if len(standing) > 1 else 0
        if confidence < threshold <= confidence + second:
            runner_up = name(1 - side, standing[1][1 - side])
            reasons.append(f"That one is hard to tell from {runner_up}, which has {probability(second)}.")
    return " ".join(reasons)


def _why_ruled_out(explainer: Explainer, pair: Pair) -> str:
    is_stated = stated_different(explainer.graphs, (explainer.iri(0, pair[0]), explainer.iri(1, pair[1])))
    return "is stated to be different from it" if is_stated else "was rejected in review"
