"""Evidence against twins: the words of one name that the other lacks, as in "Wii" and "Wii U"."""

import re

import numpy as np
from scipy import sparse

from kgalign.features.bags import identity, name_bags, presence
from kgalign.features.text import words
from kgalign.graph import Floats, Graph
from kgalign.matching.pairs import Belief, Named, Pairs, Source
from kgalign.numerics.kernels import Layers, sampled_product

_QUALIFIER = re.compile(r"(?<=\S) ?\([^()\d]*\)$")
_NUMERAL = re.compile(r"\d+|x{0,3}(?:ix|iv|v?i{0,3})")
_LEARNED_USES = 8


class Wording(Source):
    """A missing word is as surprising as it is rare for matched pairs to differ in it; translated words cost little."""

    family = "name"

    def __init__(self, graphs: tuple[Graph, Graph]) -> None:
        left = len(graphs[0])
        split = (_core_words, lambda name: filter(_NUMERAL.fullmatch, _core_words(name)))
        every, numerals = (presence(name_bags(graphs, each, per_node=1)) for each in split)
        self.words, self.numerals = (every[:left], every[left:]), (numerals[:left], numerals[left:])

    def learn(self, belief: Belief) -> None:
        left, right = self.words
        shared = left.multiply(belief.matched @ right).sum(0)
        uses = left.T @ belief.matched.sum(1), right.T @ belief.matched.sum(0)
        # What is learned of a rare word would come from the very pair that it is to judge.
        rates = [np.where(own >= _LEARNED_USES, (shared + 1) / (own + 2), 0.5) for own in uses]
        self.surprise = [-np.log1p(-np.minimum(rate, 0.95)) for rate in rates]

    def features(self, pairs: Pairs) -> tuple[Named, Named]:
        weights = np.stack([*self.surprise, np.ones_like(self.surprise[0])], 1)
        shared = _shared(self.words, pairs, weights)
        sides = list(zip(self.words, pairs.sides, strict=True))
        spare = [bags.sum(1)[nodes] > shared[2] for bags, nodes in sides]
        missing = [(bags @ self.surprise[side])[nodes] - shared[side] for side, (bags, nodes) in enumerate(sides)]
        numerals = [bags.sum(1)[nodes] for bags, nodes in zip(self.numerals, pairs.sides, strict=True)]
        return {}, {
            "same words": (shared[2] > 0) & ~spare[0] & ~spare[1],
            "one name within the other": (shared[2] > 0) & (spare[0] != spare[1]),
            "left words missing": np.log1p(missing[0]),
            "right words missing": np.log1p(missing[1]),
            "numerals differ": np.maximum(*numerals) > _shared(self.numerals, pairs)[0],
        }


def _core_words(name: str) -> list[str]:
    """Less a closing remark in brackets, which tells namesakes apart within one source."""
    return words(_QUALIFIER.sub("", name))


def _shared(bags: tuple[sparse.csr_array, sparse.csr_array], pairs: Pairs, weights: Floats | None = None) -> Floats:
    same = identity(bags[0].shape[1])
    return sampled_product(bags[0], same if weights is None else Layers(same, weights), bags[1], pairs.pattern)
