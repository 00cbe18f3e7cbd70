"""The shape of a source of evidence."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from kgalign.evidence.belief import Belief
from kgalign.graph import Floats
from kgalign.numerics.pairs import Pairs, Shortlists

Described = Mapping[str, NDArray[Any]]
"""A value for each pair, by the feature's id in `scoring.schema`. A feature that is left out is 0."""
_BLOCK = 100_000
"""Pairs that are compared at a time, which bounds the memory of a comparison."""


class Evidence(Protocol):
    """What one source says, given a belief. It does not change."""

    def propose(self) -> Shortlists | None:
        """The partners that it favours."""

    def describe(self, pairs: Pairs) -> Described:
        """Its features."""


class Source(Protocol):
    def fit(self, belief: Belief) -> Evidence:
        """The evidence, were the alignment as `belief` says."""


class Static:
    """A source that says the same whatever is believed. Subclasses give `compare`, which sees each pair once."""

    def __init__(self) -> None:
        self._remembered = Remembered()

    def fit(self, belief: Belief) -> Self:
        return self

    def propose(self) -> Shortlists | None:
        return None

    def describe(self, pairs: Pairs) -> Described:
        return self._remembered(self.compare, pairs)

    def compare(self, pairs: Pairs) -> Described:
        raise NotImplementedError


class Remembered:
    """Calls `compare`, a block at a time, for the pairs that were not in the last call. Most candidates stay.

    It does not keep `compare`, or its owner would be in a cycle, and hold its memory past the end of the matching.
    """

    def __init__(self) -> None:
        self.pairs: Pairs | None = None
        self.values: Described = {}

    def __call__(self, compare: Callable[[Pairs], Described], pairs: Pairs) -> Described:
        before = pairs.places_in(self.pairs) if self.pairs else np.full(len(pairs), -1)
        values = {name: old[before] for name, old in self.values.items()} if self.pairs else {}
        unseen = np.flatnonzero(before < 0)
        for start in range(0, len(unseen), _BLOCK):
            block = unseen[start : start + _BLOCK]
            for name, new in compare(pairs[block]).items():
                values.setdefault(name, np.empty(len(pairs), np.float32))[block] = new
        self.pairs, self.values = pairs, values
        return values


def lesser_and_greater(lesser: str, greater: str, left: Floats, right: Floats) -> dict[str, Floats]:
    """Two features, one of each end of a pair, in a form that does not depend on the order of the graphs."""
    return {lesser: np.minimum(left, right), greater: np.maximum(left, right)}
