"""Compares two names word by word, so that order, initials, plurals and typos cost little."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kgalign.compare.comparison import strings
from kgalign.compare.edits import edit_similarity
from kgalign.graph import Floats, Ints
from kgalign.numerics.matrices import rarity, word_bags
from kgalign.numerics.pairs import crossed

_MOST_WORDS = 24
"""Each word meets each word of the other name, so a very long one is cut."""
_PLURAL, _ABBREVIATION, _INITIAL = 0.95, 0.75, 0.6
"""What each way of writing a word is worth, where the word itself is 1."""
_TYPO = 0.7
"""The edit similarity below which two words are different words."""
PARTICLES = {"the", "of", "and", "de", "la", "le", "der", "des", "du", "di", "del", "et", "und", "for", "in"}
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv", "xv", "xvi")
ROMAN = {numeral: str(number) for number, numeral in enumerate(_ROMAN, 1) if len(numeral) > 1}
"""One letter is more often an initial."""


class Coverage(NamedTuple):
    """How far the words of one name are found in the other. Rare words weigh more.

    Attributes:
        found, missing: The weight of the words that are, and are not.
        lost: How many words are not, particles aside.
        numerals: Whether a word with a digit, or a Roman numeral, is not.
    """

    found: Floats
    missing: Floats
    lost: Floats
    numerals: Floats


class Words:
    """The words of some `text.plain` names."""

    def __init__(self, names: Sequence[str]) -> None:
        self.bags, words = word_bags([name.split()[:_MOST_WORDS] for name in names])
        self.words = strings(words)
        self.particle = np.array([word in PARTICLES for word in words], bool)
        self.weights = rarity(self.bags) * np.where(self.particle, np.float32(0.2), np.float32(1))
        self.numeral = np.array([word in ROMAN or not word.rstrip("+#").isalpha() for word in words], bool)
        self.lengths = np.array([len(word) for word in words], np.int32)
        self.initials, self.endings = (np.array([ord(word[end]) for word in words], np.int8) for end in (0, -1))
        self.stems = np.unique(strings([stem(word) for word in words]), return_inverse=True)[1]

    def coverage(self, left: Ints, right: Ints) -> tuple[Coverage, Coverage]:
        """For pairs of names, given by their numbers: the left one's in the right one, and the reverse."""
        bags = self.bags[left], self.bags[right]
        rows = np.arange(len(left))
        _, *entries = crossed([side.indptr for side in bags], (rows, rows))
        similarity = self._similarity(bags[0].indices[entries[0]], bags[1].indices[entries[1]])
        alike = similarity > 0
        first, second = (self._covered(bags[side], entries[side][alike], similarity[alike]) for side in (0, 1))
        return first, second

    def _similarity(self, left: Ints, right: Ints) -> Floats:
        similarity: Floats = (left == right).astype(np.float32)
        same_initial = self.initials[left] == self.initials[right]
        near = np.flatnonzero((same_initial | (self.endings[left] == self.endings[right])) & (left != right))
        near = near[~self.numeral[left[near]] & ~self.numeral[right[near]]]
        left, right = left[near], right[near]
        shorter, longer = np.sort([self.lengths[left], self.lengths[right]], 0)
        spelling = edit_similarity(self.words[left], self.words[right])
        # A short word that only lacks letters of a longer one is as far from it as their lengths are.
        shortened = same_initial[near] & np.isclose(spelling, shorter / longer)
        similarity[near] = np.select(
            [self.stems[left] == self.stems[right], spelling >= _TYPO, shortened & (shorter > 1), shortened],
            [_PLURAL, spelling, _ABBREVIATION, _INITIAL],
        )
        return similarity

    def _covered(self, bags: csr_array, entries: Ints, similarity: Floats) -> Coverage:
        best = np.zeros(bags.nnz, np.float32)
        np.maximum.at(best, entries, similarity)
        rows, weights = bags.tocoo(copy=False).coords[0], self.weights[bags.indices]
        lost = (best == 0) & ~self.particle[bags.indices]
        parts = weights * best, weights * (1 - best), lost, lost & self.numeral[bags.indices]
        return Coverage(*(np.bincount(rows, part, bags.shape[0]).astype(np.float32) for part in parts))


def singular(name: str) -> str:
    """A key that a `text.plain` name shares with its English plural."""
    return name[:-3] + "y" if name.endswith("ies") else name.removesuffix("s")


def stem(word: str) -> str:
    """The same for a singular and its plural, in most Western languages."""
    if len(word) < 4:
        return word
    return word.removesuffix("s").removesuffix("x").removesuffix("e").replace("y", "i")
