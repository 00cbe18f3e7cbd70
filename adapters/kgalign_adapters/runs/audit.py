"""Precision measured on a random sample of the links that a run found."""

import hashlib
import math
from collections.abc import Sequence
from typing import NamedTuple

from kgalign.alignment import Alignment
from kgalign.known import IriPair
from kgalign_adapters.runs.decisions import AUDIT, Decision, Verdicts

_Z = 1.959964


class Audit(NamedTuple):
    """`skipped` links were drawn but not judged, and count neither way."""

    right: int
    judged: int
    skipped: int

    @property
    def precision(self) -> float:
        return self.right / self.judged

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        centre = (self.right + _Z**2 / 2) / (self.judged + _Z**2)
        reach = _Z * math.sqrt(self.right * (1 - self.precision) + _Z**2 / 4) / (self.judged + _Z**2)
        return max(centre - reach, 0), min(centre + reach, 1)

    def __str__(self) -> str:
        low, high = self.interval
        skipped = f"; {self.skipped:,} more were skipped" if self.skipped else ""
        return (
            f"Measured precision {self.precision:.1%} (95% interval {low:.1%} to {high:.1%}): "
            f"{self.right:,} of {self.judged:,} links drawn at random are right{skipped}."
        )


def drawing_order(proposed: Alignment) -> list[IriPair]:
    """The links found, before any review, in a random order that is the same every time. A sample is its start."""
    pairs = proposed.candidates.pairs[proposed.chosen()].tolist()
    links = [(proposed.left.nodes[left], proposed.right.nodes[right]) for left, right in pairs]
    return sorted(links, key=lambda link: hashlib.blake2b(ascii(link).encode()).digest())


def judge(links: Sequence[IriPair], decisions: Sequence[Decision]) -> list[bool | None]:
    """Whether each link is right, or None. It is wrong too if one of its entities was given another partner."""
    accepted, rejected = Verdicts.of(decisions)
    lefts, rights = {left for left, _ in accepted}, {right for _, right in accepted}
    return [link in accepted if link in rejected or link[0] in lefts or link[1] in rights else None for link in links]


def measure(proposed: Alignment, decisions: Sequence[Decision]) -> Audit | None:
    """The result so far. A drawn link that was judged in ordinary review counts too, or hard ones would be missed."""
    audited = {(each.left, each.right) for each in decisions if each.reason == AUDIT}
    order = drawing_order(proposed) if audited else []
    drawn = max((number for number, link in enumerate(order, 1) if link in audited), default=0)
    answers = [answer for answer in judge(order[:drawn], decisions) if answer is not None]
    return Audit(sum(answers), len(answers), drawn - len(answers)) if answers else None
