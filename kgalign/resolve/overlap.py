"""How far the graphs overlap, which is the prior of every pair.

The share of nodes that have a partner is estimated for each kind, since a source may have every country of the other
and none of its organisations.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kgalign.graph import Floats, Ints, Mask
from kgalign.numerics.pairs import Doubles, Pairs

_PRIOR_NODES = 2, 8
"""How many nodes are imagined: at an even chance for a graph, and at the graph's share for one of its kinds."""
_LEAST, _MOST = 0.0005, 0.95
"""However few match, a pair that is beyond doubt must be linked; and however many, the last two need not be."""
_LEAST_WEIGHT, _MOST_WEIGHT, _HALFWAY_NODES = 0.5, 0.65, 30
"""The estimate comes from the run's own links. At full weight a few wrong links would breed more, and the more so the
fewer nodes it rests on."""
_ASSUMED_WEIGHT = 0.55
"""The same for an overlap that is only assumed."""
_UNEVEN = 4
"""The factor by which the shares of kinds that go together may still differ."""
_SCARCE = 0.05
"""Below this share, look-alikes outnumber the matches."""
_LEAST_FOR_EXAMPLES = 0.03
"""Keeps the examples with a partner from being drowned by those without."""


@dataclass(frozen=True)
class Overlap:
    """For each graph: the share of its open nodes that have a partner, and that share among each node's kind.

    A node has no say in its own share, so a wrong link cannot make itself likelier. `weight` is how far they count.
    """

    shares: Sequence[float]
    by_node: Sequence[Doubles]
    weight: float

    @classmethod
    def of(cls, masses: Sequence[Floats], voters: Sequence[Mask], kinds: Sequence[Ints]) -> "Overlap":
        """From how surely each of the `voters` has found a partner."""
        shares, by_node = [], []
        for mass, voting, kind in zip(masses, voters, kinds, strict=True):
            votes = (mass * voting).astype(np.float64)
            found, asked = votes.sum() + _PRIOR_NODES[0] / 2, voting.sum() + _PRIOR_NODES[0]
            shares.append(min(float(found / asked), 1))
            of_others = (found - votes) / (asked - voting)
            found, asked = np.bincount(kind, votes)[kind] - votes, np.bincount(kind, voting)[kind] - voting
            by_node.append((found + _PRIOR_NODES[1] * of_others) / (asked + _PRIOR_NODES[1]))
        nodes = min(map(np.count_nonzero, voters))
        return cls(shares, by_node, _LEAST_WEIGHT + (_MOST_WEIGHT - _LEAST_WEIGHT) * nodes / (nodes + _HALFWAY_NODES))

    @classmethod
    def assumed(cls, share: float, shape: tuple[int, int]) -> "Overlap":
        return cls([share, share], [np.full(size, share) for size in shape], _ASSUMED_WEIGHT)

    def prior(self, pairs: Pairs) -> Doubles:
        """With m matches among n1 and n2 nodes, a pair's odds against both staying alone are m / (n1 - m) (n2 - m).

        The scorer knows the sizes, which leaves the shares: that of the smaller graph, over both that are unmatched.
        """
        left, right = (np.clip(shares, _LEAST, _MOST) for shares in self.by_node)
        larger = np.maximum(left[pairs.left], right[pairs.right])
        prior: Doubles = np.log(larger) - np.log1p(-left)[pairs.left] - np.log1p(-right)[pairs.right]
        return self.weight * (prior - self._mismatch(pairs))

    def _mismatch(self, pairs: Pairs) -> Doubles:
        """Kinds that go together are matched about equally often, each next to the rest of its graph.

        So where a list's rows link to an atlas's countries and none to its languages, the next language is unlikely.
        """
        left, right = (
            np.log(np.maximum(own, _LEAST) / max(share, _LEAST))
            for own, share in zip(self.by_node, self.shares, strict=True)
        )
        mismatch: Doubles = np.maximum(np.abs(left[pairs.left] - right[pairs.right]) - np.log(_UNEVEN), 0)
        return mismatch

    @property
    def scarcity(self) -> float:
        """What `weight` holds back of the prior where hardly anything matches. It is for the final scores alone."""
        return (1 - self.weight) * float(np.log(min(max(self.shares) / _SCARCE, 1)))

    def unmatched(self, pairs: Ints) -> Doubles:
        """(pairs, 2) for each end, the odds that a node like it has no partner."""
        odds = np.stack(
            [1 / np.clip(self.by_node[side][pairs[:, side]], _LEAST_FOR_EXAMPLES, _MOST) - 1 for side in (0, 1)], 1
        )
        # Taking a partner away leaves traces of it that make its twins look worse than real ones. That matters as far
        # as twins are free, which takes unmatched nodes on both sides.
        raised: Doubles = odds * np.clip(odds.min(1, keepdims=True) ** 0.7, 1, 3.5)
        return raised
