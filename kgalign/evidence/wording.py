"""Evidence against twins: the words of one name that the other lacks, as in "Wii" and "Wii U"."""

import re
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kgalign.compare.text import words
from kgalign.evidence.belief import Belief
from kgalign.evidence.source import Described, lesser_and_greater
from kgalign.features.bags import name_bags
from kgalign.graph import Floats, Graph
from kgalign.numerics.kernels import Layers, sampled_product
from kgalign.numerics.matrices import identity, presence
from kgalign.numerics.pairs import Pairs

_QUALIFIER = re.compile(r"(?<=\S) ?\([^()\d]*\)$")
_LEARNED_USES = 8
"""What is learned of a rarer word would come from the very pair that it is to judge."""
_COMMONEST = 0.01
"""A word that a hundred names have is as common as any."""


class Wording:
    """A missing word is as surprising as it is rare for matched pairs to differ in it; translated words cost little."""

    def __init__(self, graphs: tuple[Graph, Graph]) -> None:
        bags = presence(name_bags(graphs, _core_words, per_node=1))
        self.words = bags[: len(graphs[0])], bags[len(graphs[0]) :]
        self.rarity = 1 / np.maximum(*(side.sum(0) for side in self.words)).clip(min=1)

    def fit(self, belief: Belief) -> "WordingEvidence":
        left, right = self.words
        shared = left.multiply(belief.matched @ right).sum(0)
        uses = left.T @ belief.matched.sum(1), right.T @ belief.matched.sum(0)
        rates = [np.where(own >= _LEARNED_USES, (shared + 1) / (own + 2), 0.5) for own in uses]
        return WordingEvidence(self.words, [-np.log1p(-np.minimum(rate, 0.95)) for rate in rates], self.rarity)


@dataclass(frozen=True)
class WordingEvidence:
    """For each graph, the words of its nodes' best names, and the surprise of each word being missing.

    A word's `rarity` is one over the number of names that have it. A typing error is rare, and "XL" or "blue" is not.
    """

    words: tuple[csr_array, csr_array]
    surprise: list[Floats]
    rarity: Floats

    def propose(self) -> None:
        return None

    def describe(self, pairs: Pairs) -> Described:
        layers = np.stack([*self.surprise, np.ones_like(self.rarity), self.rarity], 1)
        weights = Layers(identity(len(self.rarity)), layers)
        *surprise, count, rarity = sampled_product(self.words[0], weights, self.words[1], pairs.pattern)
        sides = list(zip(self.words, pairs.sides, strict=True))
        spare = [bags.sum(1)[nodes] > count for bags, nodes in sides]
        missing = [(bags @ self.surprise[side])[nodes] - surprise[side] for side, (bags, nodes) in enumerate(sides)]
        rarity_of_rest = sum((bags @ self.rarity)[nodes] - rarity for bags, nodes in sides)
        commonness = -np.log(np.clip(rarity_of_rest, _COMMONEST, 1)) / 3
        within = (count > 0) & (spare[0] != spare[1])
        return {
            "same words": (count > 0) & ~spare[0] & ~spare[1],
            "one name within the other": within,
            "common words swapped": commonness * ((count > 0) & spare[0] & spare[1]),
            "common words added": commonness * within,
            **lesser_and_greater("less surprising omission", "more surprising omission", *np.log1p(missing)),
        }


def _core_words(name: str) -> list[str]:
    """Less a closing remark in brackets, which tells namesakes apart within one source."""
    return words(_QUALIFIER.sub("", name))
