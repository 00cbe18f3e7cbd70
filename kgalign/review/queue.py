"""Which pair is most worth a person's time."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from kgalign.graph import Ints, Mask
from kgalign.known import Pair
from kgalign.numerics.rows import among, largest
from kgalign.review.answers import Standing
from kgalign.review.cluster_questions import ClusterQuestions
from kgalign.review.cluster_standing import ClusterStanding
from kgalign.review.learning import Learner
from kgalign.review.questions import Questions

IN_DOUBT = 0.02
"""The least chance of changing the output at which a pair counts as doubtful."""

_SHORTLIST = 1000
"""The next pair is chosen among this many of the most doubtful, so that an answer takes no longer on a large run."""


class State(StrEnum):
    OPEN = "open"
    LINKED = "linked"
    UNLINKED = "not linked"
    DOUBTED = "doubted seed"
    SKIPPED = "skipped"


class Filter(NamedTuple):
    """`kind` is a side and the number of one of its kinds. `lowest` and `highest` bound the confidence."""

    kind: tuple[int, int] | None = None
    lowest: float = 0
    highest: float = 1
    state: State = State.OPEN


EVERYTHING = Filter()


class NextPair(NamedTuple):
    """The pair to ask about, if any; how many pairs wait, that one included; and how many of them are doubtful."""

    pair: Pair | None
    waiting: int
    doubtful: int


class Queue:
    """Doubted seeds come first, then doubtful pairs, then the rest; and named entities before anonymous ones.

    Within a group, the next pair is the one whose answer tells the `learner` most about the others. Without a learner,
    it is the most doubtful.

    Args:
        named: For each side, which nodes have a name.
        kinds: For each side, the number of each node's kind.
    """

    def __init__(self, learner: Learner | None, named: Sequence[Mask], kinds: Sequence[Ints]) -> None:
        self.learner, self.named, self.kinds = learner, named, kinds

    def choose(
        self,
        standing: Standing | ClusterStanding,
        questions: Questions | ClusterQuestions,
        wanted: Filter,
        skipped: Sequence[Pair],
    ) -> NextPair:
        passed_over = np.array(list(skipped), np.int64).reshape(-1, 2)
        seeds = standing.reviewed.doubted
        seeds = seeds[self._passes(seeds, wanted, passed_over)]
        if wanted.state in (State.LINKED, State.UNLINKED) or wanted.lowest > 0 or wanted.highest < 1:
            seeds = seeds[:0]

        pairs, confidence = questions.pairs, questions.confidence
        waiting = self._passes(pairs, wanted, passed_over) & (wanted.state != State.DOUBTED)
        if wanted.state in (State.LINKED, State.UNLINKED):
            waiting &= questions.linked == (wanted.state == State.LINKED)
        waiting &= (wanted.lowest <= confidence) & (confidence <= wanted.highest)
        doubtful = waiting & (questions.doubt >= IN_DOUBT)
        counts = len(seeds) + int(waiting.sum()), len(seeds) + int(doubtful.sum())
        if wanted.state == State.SKIPPED:
            in_turn = passed_over[among(passed_over, np.concatenate([seeds, pairs[waiting]]))]
            return NextPair(_pair(in_turn[0]) if len(in_turn) else None, *counts)
        if len(seeds):
            return NextPair(_pair(seeds[0]), *counts)

        named = self.named[0][pairs[:, 0]] | self.named[1][pairs[:, 1]]
        for group in (doubtful & named, doubtful, waiting & named, waiting):
            if len(rows := np.flatnonzero(group)):
                rows = rows[largest(questions.doubt[rows], _SHORTLIST)]
                best = self.learner.information(standing.answers, pairs[rows]).argmax() if self.learner else 0
                return NextPair(_pair(pairs[rows[best]]), *counts)
        return NextPair(None, *counts)

    def _passes(self, pairs: Ints, wanted: Filter, skipped: Ints) -> Mask:
        passes = among(pairs, skipped) == (wanted.state == State.SKIPPED)
        if wanted.kind is not None:
            side, number = wanted.kind
            passes &= self.kinds[side][pairs[:, side]] == number
        return np.asarray(passes)


def _pair(row: Ints) -> Pair:
    return int(row[0]), int(row[1])
