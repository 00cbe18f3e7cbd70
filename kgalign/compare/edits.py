"""Edit distances between the rows of two arrays of strings."""

from collections.abc import Callable

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from kgalign.compare.comparison import Prepared
from kgalign.graph import Floats


def edits(left: Prepared, right: Prepared) -> Floats:
    """How many characters must be added, dropped, changed or swapped with the next."""
    return _by_row(OSA.distance, left, right)


def edit_similarity(left: Prepared, right: Prepared) -> Floats:
    """1 less `edits` as a share of the longer text."""
    return _by_row(OSA.normalized_similarity, left, right)


def containment(left: Prepared, right: Prepared) -> Floats:
    """1 where all words of one text are in the other, in any order; less by the edits that it would take."""
    return _by_row(fuzz.token_set_ratio, left, right) / np.float32(100)


def best_substring(left: Prepared, right: Prepared) -> Floats:
    """The similarity of the shorter text to the part of the longer one that is most like it."""
    return _by_row(fuzz.partial_ratio, left, right) / np.float32(100)


def _by_row(scorer: Callable[..., float], left: Prepared, right: Prepared) -> Floats:
    if not len(left):
        return np.empty(0, np.float32)
    scores: Floats = process.cpdist(left.tolist(), right.tolist(), scorer=scorer, dtype=np.float32)
    return scores
