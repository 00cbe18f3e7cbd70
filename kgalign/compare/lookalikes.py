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
_SOUNDS = {letter: group for group in ("bfpvw", "cgjkqsxz", "dt", "mn", "l", "r") for letter in group}
"""Consonants that spellings of one word exchange, grouped much as Soundex does."""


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
    close = min(OSA.distance(left, right), OSA.distance(*undoubled)) <= allowed
    return close and left[0] == right[0] and not _changes_a_consonant(left, right)


def _changes_a_consonant(left: str, right: str) -> bool:
    """Whether one takes the place of another that sounds unlike it, as in "Iceland" and "Ireland"."""
    changed = [letters for letters in zip(left, right, strict=False) if letters[0] != letters[1]]
    if len(left) != len(right) or len(changed) != 1:
        return False
    first, second = (_SOUNDS.get(letter) for letter in changed[0])
    return bool(first and second and first != second)
