"""Evidence against names that agree only in part, as those of siblings do: "Sudan" and "South Sudan".

Some sources word their names freely, and then a difference says nothing. So it counts as far as the other likely pairs
are worded alike.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kgalign.compare.marks import marks, parts, telling_parts
from kgalign.evidence.belief import Belief, BeliefWithin
from kgalign.evidence.names import Names
from kgalign.evidence.source import Described, Remembered
from kgalign.evidence.views import shared
from kgalign.graph import Floats, Graph, Mask
from kgalign.numerics.matrices import counts, word_bags
from kgalign.numerics.pairs import Pairs, Shortlists
from kgalign.numerics.rows import first_per_node

_FREELY = 0.25
"""Where this share of the links differ in wording, a difference does not count."""
_REWORDED_SIBLINGS, _MARKED_SIBLINGS = 1, 3
"""Up to this many other such pairs may be siblings too, and excuse nothing: one for each two links worded alike."""
_WHOLE_WORD = 0.6
"""The weight of missing words from which a difference counts in full. A typing error weighs less."""


class Siblings:
    """Adds to what `names` say, from the parts of each node's best name."""

    def __init__(self, names: Names, graphs: tuple[Graph, Graph]) -> None:
        best = [first_per_node(graph.names, 1) for graph in graphs]
        texts = [graph.literals[name].text for graph, rows in zip(graphs, best, strict=True) for name in rows[:, 2]]
        telling = [telling_parts(text) for text in texts]
        bags, _ = word_bags([*map(parts, texts), *telling, *map(marks, telling)])
        border, count = len(graphs[0]), len(texts)
        nodes = np.r_[best[0][:, 0], best[1][:, 0] + border]
        by_node = counts(nodes, np.arange(count), (border + len(graphs[1]), count))
        self.parts, self.telling, self.marks = (
            (own[:border], own[border:]) for own in (by_node @ bags[count * n : count * (n + 1)] for n in range(3))
        )
        self.names, self.compare = names, Remembered(self._compare)

    def fit(self, belief: Belief) -> "SiblingEvidence":
        return SiblingEvidence(self, belief)

    def _compare(self, pairs: Pairs) -> Described:
        spare_words, spare_marks = (self._spare(bags, pairs) for bags in (self.telling, self.marks))
        return {
            "words differ": spare_words.any(0),
            "marks differ": spare_marks.any(0),
            "marks swapped": spare_marks.all(0),
            "only marks differ": (spare_marks == spare_words).all(0),
        }

    def _spare(self, bags: tuple[csr_array, csr_array], pairs: Pairs) -> Floats:
        """(2, pairs) how many of each end's parts in `bags` the other name lacks."""
        found = shared((bags[0], self.parts[1]), pairs), shared((self.parts[0], bags[1]), pairs)
        return np.stack([side.sum(1)[nodes] for side, nodes in zip(bags, pairs.sides, strict=True)]) - np.stack(found)


@dataclass(frozen=True)
class SiblingEvidence:
    siblings: Siblings
    belief: Belief

    def propose(self) -> Shortlists:
        return self.siblings.names.propose()

    def describe(self, pairs: Pairs) -> Described:
        if not len(pairs):
            return {}
        of_names, found = self.siblings.names.describe(pairs), self.siblings.compare(pairs)
        belief = pairs.sample(self.belief.matrix) * of_names["spelling known"]
        alike, missing = of_names["words found"] > 0, np.minimum(of_names["more words missing"] / _WHOLE_WORD, 1)
        word, mark = ((found[what] > 0) & (missing > 0) for what in ("words differ", "marks differ"))
        if isinstance(self.belief, BeliefWithin):
            # One source does not add marks by habit. Its belief has each node's easiest partner, and so few rewordings.
            unusual_word, unusual_mark = np.zeros_like(belief), _unusual(mark, belief, _MARKED_SIBLINGS, at_first=0)
        else:
            siblings = belief[~word].sum() / 2
            unusual_word = _unusual(word, belief, min(siblings, _REWORDED_SIBLINGS))
            unusual_mark = _unusual(mark, belief, min(siblings, _MARKED_SIBLINGS))
        unusual_mark *= np.maximum(found["marks swapped"], found["only marks differ"] * missing)
        return {
            **of_names,
            "unusual word": alike * unusual_word * (unusual_mark == 0) * missing,
            "unusual mark": alike * unusual_mark,
        }


def _unusual(differing: Mask, belief: Floats, siblings: float, at_first: float = _FREELY) -> Floats:
    """For each `differing` pair: 1 if no other likely pair differs, and less the larger the share of those that do.

    That share is `at_first` while no pair is likely.
    """
    own = differing * belief
    share = (np.maximum(own.sum() - own - siblings, 0) + at_first) / (belief.sum() - belief + 1)
    unusual: Floats = differing * np.maximum(1 - share / _FREELY, 0)
    return unusual
