"""All that there is to say about one entity."""

from dataclasses import dataclass

from kgalign.alignment import Alignment
from kgalign.explain.explainer import Comparison, Entity, Explainer
from kgalign.explain.outcome import outcome
from kgalign.explain.search import find_one
from kgalign.review.answers import NO_ANSWERS, Answers, Standing


@dataclass(frozen=True)
class Explanation:
    """An entity, a sentence on what became of it and why, and its best candidates with the facts on each."""

    entity: Entity
    outcome: str
    threshold: float
    candidates: list[Comparison]


def explain(alignment: Alignment, entity: str, *, top: int = 3, answers: Answers = NO_ANSWERS) -> Explanation:
    """Why an entity of either graph was linked, or was not.

        print(explain(alignment, "Paris").outcome)

    Args:
        entity: Its IRI, its name, or a part of its name that no other entity has.
        top: How many candidates to compare it with.
        answers: What a review has accepted and rejected since.

    Raises:
        InputError: No entity fits, or several do.
    """
    explainer = Explainer(Standing(alignment, answers))
    side, node = find_one(entity, explainer.searches, explainer.sides)
    return Explanation(
        entity=explainer.entity(side, node),
        outcome=outcome(explainer, side, node),
        threshold=alignment.settings.threshold,
        candidates=[explainer.compare(*pair) for pair in explainer.pairs_of(side, node)[:top]],
    )
