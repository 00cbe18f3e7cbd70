"""Precision measured on a random sample of the links that a run found."""

import hashlib
import math
from collections.abc import Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from kgalign.clusters.result import Clustering, Result
from kgalign.figures import percent
from kgalign.known import IriPair
from kgalign.review.answers import NO_ANSWERS, Standing
from kgalign_adapters.runs.decisions import AUDIT, Decision, Verdicts, in_order
from kgalign_adapters.runs.journal import Journal
from kgalign_adapters.runs.learned import Learned

_Z = 1.959964
"""The normal quantile of a 95% interval."""


class Audit(NamedTuple):
    """`skipped` links were drawn but not judged, and count neither way. `expected` is what the run claimed."""

    right: int
    judged: int
    skipped: int
    expected: float

    @property
    def precision(self) -> float:
        return self.right / self.judged

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        centre = (self.right + _Z**2 / 2) / (self.judged + _Z**2)
        reach = _Z * math.sqrt(self.right * (1 - self.precision) + _Z**2 / 4) / (self.judged + _Z**2)
        return centre - reach if self.right else 0, centre + reach if self.right < self.judged else 1

    @property
    def contradicts_estimate(self) -> bool:
        low, high = self.interval
        return not low <= self.expected <= high

    def __str__(self) -> str:
        low, high = map(percent, self.interval)
        skipped = f"; {self.skipped:,} more {'was' if self.skipped == 1 else 'were'} skipped" if self.skipped else ""
        return (
            f"Measured precision {percent(self.precision)} (95% interval {low} to {high}): "
            f"{self.right:,} of {self.judged:,} links drawn at random are right{skipped}."
        )


class Population:
    """The links that an audit draws from: those found, before review.

    Where `scored` has `learned` confidences, the pairs that they were learned from are left out. Those are sure to
    look right, and would flatter the rest.
    """

    PROPOSED, LEARNED = "proposed", "learned"

    def __init__(self, scored: Result, learned: Learned | None) -> None:
        self.name = self.LEARNED if learned else self.PROPOSED
        self._scored, self._known = scored, learned.answers if learned else NO_ANSWERS

    @cached_property
    def order(self) -> list[IriPair]:
        """A random order that is the same every time. A sample is its start."""
        return sorted(self._found, key=lambda link: hashlib.blake2b(ascii(link).encode()).digest())

    def drawn(self, decisions: Sequence[Decision], journal: Journal) -> int:
        """How many links have been drawn. Without a record, the sample ends before the first that was never reached."""
        if self.name in journal.drawn:
            return journal.drawn[self.name]
        audited = {(each.left, each.right) for each in decisions if each.reason == AUDIT}
        order = self.order if audited else []
        last = max((number for number, link in enumerate(order, 1) if link in audited), default=0)
        return last + [*self.judge(order[last:], decisions), None].index(None) if last else 0

    def measure(self, decisions: Sequence[Decision], journal: Journal) -> Audit | None:
        """The result so far. A drawn link that was judged in ordinary review counts, or hard ones would be missed."""
        drawn = self.drawn(decisions, journal)
        answers = [
            answer for answer in self.judge(self.order[:drawn] if drawn else [], decisions) if answer is not None
        ]
        was_erased = len(answers) < drawn and not any(each.reason == AUDIT for each in decisions)
        if not answers or was_erased:
            return None
        return Audit(sum(answers), len(answers), drawn - len(answers), fmean(self._found.values()))

    def judge(self, links: Sequence[IriPair], decisions: Sequence[Decision]) -> list[bool | None]:
        """Whether each link is right, or None. In a cluster, only an answer on the very pair tells."""
        if not isinstance(self._scored, Clustering):
            return judge(links, decisions)
        accepted, rejected = Verdicts.of(decisions, one_to_one=False)
        return [link in accepted if link in accepted or link in rejected else None for link in links]

    @cached_property
    def _found(self) -> dict[IriPair, float]:
        """With their confidences."""
        if isinstance(self._scored, Clustering):
            pairs, confidence = self._scored.found()
            return dict(zip(map(in_order, self._scored.numbering.named(pairs)), confidence.tolist(), strict=True))
        found, (left, right) = Standing(self._scored, self._known).reviewed.candidates, self._scored.graphs
        links = ((left.nodes[first], right.nodes[second]) for first, second in found.pairs.tolist())
        return dict(zip(links, found.confidence.tolist(), strict=True))


def judge(links: Sequence[IriPair], decisions: Sequence[Decision]) -> list[bool | None]:
    """Whether each link is right, or None. It is wrong too if one of its entities was given another partner."""
    accepted, rejected = Verdicts.of(decisions)
    lefts, rights = {left for left, _ in accepted}, {right for _, right in accepted}
    return [link in accepted if link in rejected or link[0] in lefts or link[1] in rights else None for link in links]
