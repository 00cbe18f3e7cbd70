"""Accepted and rejected pairs, and the alignment that stands under them."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kgalign.alignment import Alignment, Candidates, no_pairs
from kgalign.graph import Ints, Mask
from kgalign.numerics.rows import among, distinct_rows


class Answers(NamedTuple):
    """(n, 2) tables of left node and right node. No node is in two accepted pairs."""

    accepted: Ints
    rejected: Ints

    @property
    def total(self) -> int:
        return len(self.accepted) + len(self.rejected)


NO_ANSWERS = Answers(no_pairs(), no_pairs())


class Standing:
    """An alignment under some answers: accepted pairs are seeds, and rejected ones are forbidden.

    The other confidences stay as they are, so a rejection never turns a runner-up into a link that nobody has seen.
    A review makes one for every answer, so only `whole` copies the candidates.

    Attributes:
        open: (candidates,) those that no answer has settled.
        chosen: The positions of the open candidates that are links, the most confident first.
        reviewed: The alignment with the answers applied. Of the candidates it has the links alone.
    """

    def __init__(self, scored: Alignment, answers: Answers = NO_ANSWERS) -> None:
        self.scored, self.answers = scored, answers
        accepted, candidates = answers.accepted, scored.candidates
        self._duplicates = _led_by(scored.duplicates[0], accepted[:, 0]), _led_by(scored.duplicates[1], accepted[:, 1])
        self.open = self._unsettled(candidates.pairs)

        confident = np.flatnonzero(self.open & (candidates.confidence >= scored.settings.threshold))
        self.chosen: Ints = confident[replace(scored, candidates=_bare(candidates, confident)).chosen()]
        self.reviewed = replace(
            scored,
            candidates=_bare(candidates, self.chosen),
            seeds=_union(scored.seeds[self._unsettled(scored.seeds)], accepted),
            forbidden=_union(scored.forbidden[~among(scored.forbidden, accepted)], answers.rejected),
            doubted=scored.doubted[self._unsettled(scored.doubted)],
            duplicates=self._duplicates,
        )

    def whole(self, *, features: bool = True) -> Alignment:
        """`reviewed`, with every open candidate."""
        candidates = self.scored.candidates
        kept = {name: values[self.open] for name, values in candidates.features.items()} if features else {}
        return replace(self.reviewed, candidates=replace(_bare(candidates, np.flatnonzero(self.open)), features=kept))

    @cached_property
    def matched(self) -> Ints:
        """(n, 2) the pairs that count as one thing: seeds, shared IRIs and the links found."""
        reviewed = self.reviewed
        return np.concatenate([reviewed.anchors, reviewed.candidates.pairs, reviewed.seeds])

    def _unsettled(self, pairs: Ints) -> Mask:
        """Which pairs are not rejected, and have no entity that was given a partner."""
        unsettled = ~self._taken(0)[pairs[:, 0]] & ~self._taken(1)[pairs[:, 1]]
        rejected = self.answers.rejected
        suspects = np.flatnonzero(self._mask(0, rejected[:, 0])[pairs[:, 0]])
        unsettled[suspects[among(pairs[suspects], rejected)]] = False
        return unsettled

    def _taken(self, side: int) -> Mask:
        taken = self._mask(side, self.answers.accepted[:, side])
        if self.scored.settings.many:
            members, stand_ins = self._duplicates[side].T
            taken[members[taken[stand_ins]]] = True
        return taken

    def _mask(self, side: int, nodes: Ints) -> Mask:
        mask = np.zeros(len(self.scored.graphs[side]), bool)
        mask[nodes] = True
        return mask


def _bare(candidates: Candidates, rows: Ints) -> Candidates:
    return Candidates(candidates.pairs.take(rows, 0), candidates.confidence[rows], {})  # quicker than indexing


def _led_by(duplicates: Ints, accepted: Ints) -> Ints:
    """Groups of duplicates in which an accepted member is the stand-in. Several accepted ones have been told apart."""
    duplicates = duplicates.copy()
    for member, stand_in in duplicates[np.isin(duplicates[:, 0], accepted)].tolist():
        own = duplicates[:, 0] == member
        if duplicates[own, 1][0] in accepted:
            duplicates = duplicates[~own]
        else:
            duplicates[own, 0] = stand_in
            duplicates[duplicates[:, 1] == stand_in, 1] = member
    return duplicates


def _union(first: Ints, second: Ints) -> Ints:
    return distinct_rows(np.concatenate([first, second]))
