"""What every kind of value provides."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from kgalign.graph import Ints, Mask

Key = tuple[str, str]
"""A way to agree, out of `WAYS`, and the text that two values have in common if they agree in that way."""
WAYS = ("text", "word", "3 digits", "5 digits", "day", "month", "year")
Prepared = NDArray[Any]


class Comparison(Protocol):
    """Compares values of one kind, which are given in a canonical spelling.

    Attributes:
        levels: How close two values can be, for people: "the same" first, and "different" last.
    """

    name: str
    levels: tuple[str, ...]

    def keys(self, value: str) -> Iterator[Key]:
        """The blocking keys: values that share one are candidates."""

    def prepare(self, values: Sequence[str]) -> Prepared:
        """The values as an array that `grade` takes, with a row for each."""

    def grade(self, left: Prepared, right: Prepared) -> Ints:
        """For each row, its place in `levels`."""


def first_met(*conditions: Mask) -> Ints:
    """For each row, the number of the first condition that it meets; one more than the last if it meets none."""
    return np.select(conditions, range(len(conditions)), len(conditions))


def strings(values: Sequence[str]) -> Prepared:
    """An array from which rows can be taken quickly."""
    return np.array(values, object)
