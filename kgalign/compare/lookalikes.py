"""Tells two words that only look alike, as "Austria" and "Australia" do, from two spellings of one word."""

import re

from rapidfuzz.distance import OSA

from kgalign.compare.comparison import Prepared
from kgalign.compare.edits import edit_similarity
from kgalign.compare.names import stem
from kgalign.graph import Mask

_ALIKE = 0.55
"""The edit similarity above which a word could pass for another. An abbreviation has less."""
_LONG_WORD = 6
"""A shorter word has many others that are one letter away."""
_DOUBLED = re.compile(r"(.)\1")


def only_look_alike(left: Prepared, right: Prepared) -> Mask:
    """For each row, whether its words are close, and yet more than a slip or a plural apart."""
    alike: Mask = edit_similarity(left, right) > _ALIKE
    close = zip(left[alike], right[alike], strict=True)
    alike[alike] = [stem(first) != stem(second) and not _is_slip(first, second) for first, second in close]
    return alike


def _is_slip(left: str, right: str) -> bool:
    """A slip doubles letters, swaps two, or changes one of a long word. It leaves the first letter alone."""
    allowed = int(max(len(left), len(right)) >= _LONG_WORD or sorted(left) == sorted(right))
    undoubled = _DOUBLED.sub(r"\1", left), _DOUBLED.sub(r"\1", right)
    return left[0] == right[0] and min(OSA.distance(left, right), OSA.distance(*undoubled)) <= allowed
