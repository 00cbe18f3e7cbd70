"""Which verdicts of a log stand."""

from collections.abc import Sequence

from kgalign.known import IriPair


def standing_verdicts(log: Sequence[tuple[IriPair, bool]], *, one_to_one: bool = True) -> dict[IriPair, bool]:
    """Whether each pair is accepted, by the last verdict on it. Both the log and the result have the oldest first.

    With `one_to_one`, an accepted pair is left out if one of its entities is in a later one.
    """
    standing: dict[IriPair, bool] = {}
    seen: set[IriPair] = set()
    lefts: set[str] = set()
    rights: set[str] = set()
    for (left, right), is_accepted in reversed(log):
        if (left, right) in seen:
            continue
        seen.add((left, right))
        if is_accepted and one_to_one:
            if left in lefts or right in rights:
                continue
            lefts.add(left)
            rights.add(right)
        standing[left, right] = is_accepted
    return dict(reversed(standing.items()))
