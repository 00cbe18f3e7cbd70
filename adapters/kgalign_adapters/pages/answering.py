"""What the buttons on an entity's page do."""

from collections.abc import Sequence
from typing import NamedTuple

from kgalign.explain.labels import SHORT_TEXT, clipped
from kgalign.figures import counted
from kgalign.known import Pair
from kgalign_adapters.pages.base_review import BaseReview
from kgalign_adapters.pages.places import Place, address
from kgalign_adapters.runs.decisions import ACCEPT, REJECT

NONE, SKIP = "none", "skip"


class Reply(NamedTuple):
    """The page to show next, and what to say on it."""

    address: str
    notice: str
    is_warning: bool = False


def situation(review: BaseReview, place: Place, shown: int) -> str:
    """What an answer would overrule. It goes into the form, so that an answer never overrules what nobody has seen."""
    explainer, pair = review.explainer, place.pair(shown)
    return f"{explainer.status(*pair)} {explainer.partner(0, pair[0])} {explainer.partner(1, pair[1])}"


def act(review: BaseReview, place: Place, action: str, seen: str, listed: Sequence[int]) -> Reply:
    """Answer for the pair on show. `seen` is the `situation` when its page was made, with the candidates `listed`."""
    if place.shown is None or action not in (ACCEPT, REJECT, NONE, SKIP):
        raise ValueError(action)
    shown, asked = place.pair(place.shown), place.pair(place.shown if place.asked is None else place.asked)
    onward = str(place) if place.asked is None else address("", place.filters)
    if action == SKIP:
        review.answer(asked, [])
        return Reply(onward, f"Skipped: {named(review, asked)}.")

    verdicts = [(place.pair(other), REJECT) for other in listed] if action == NONE else [(shown, action)]
    verdicts = [(pair, verdict) for pair, verdict in verdicts if not _stands(review, pair, verdict)]
    if not verdicts:
        return Reply(onward, f"That answer was already given: {named(review, shown)}.")
    if seen != situation(review, place, place.shown):
        warning = "Your answer was not saved, because these entities changed after the page was shown. Look again."
        return Reply(str(place), warning, is_warning=True)

    if action == NONE:
        review.answer(asked, verdicts)
        name = review.explainer.label(place.side, place.node)
        return Reply(onward, f"Rejected {counted(len(verdicts), 'candidate')} of {name}.")
    displaces = action == ACCEPT and not review.run.has_clusters  # a cluster has room for both
    if displaces and shown != asked and not _stands(review, asked, REJECT):
        verdicts.insert(0, (asked, REJECT))
    review.answer(asked, verdicts)
    if action == REJECT and shown != asked:
        onward = str(place.showing(place.asked))
    if action == ACCEPT and not review.explainer.are_one(*shown):
        return Reply(
            str(place),
            "Your answer is saved, but is not applied, as it would join a pair that is ruled out.",
            is_warning=True,
        )
    return Reply(onward, f"{action.capitalize()}ed: {named(review, shown)}.")


def named(review: BaseReview, pair: Pair) -> str:
    names = (clipped(review.explainer.label(side, node), SHORT_TEXT) for side, node in enumerate(pair))
    return " ↔ ".join(names)


def _stands(review: BaseReview, pair: Pair, verdict: str) -> bool:
    return review.iris(pair) in (review.verdicts.accepted if verdict == ACCEPT else review.verdicts.rejected)
