"""Evidence against names that agree only in part, as those of siblings do: "Sudan" and "South Sudan".

Some sources word their names freely, and then a difference says nothing. So it counts as far as the other likely pairs
are worded alike.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kgalign.compare.comparison import strings
from kgalign.compare.lookalikes import only_look_alike
from kgalign.compare.name_parts import read_parts
from kgalign.evidence.belief import Belief, BeliefWithin
from kgalign.evidence.names import Names
from kgalign.evidence.source import Described, Remembered
from kgalign.evidence.views import shared
from kgalign.graph import Floats, Graph, Mask
from kgalign.numerics.matrices import counts, entries, word_bags
from kgalign.numerics.pairs import Pairs, Shortlists
from kgalign.numerics.rows import first_per_node

_FREELY = 0.25
"""Where this share of the links differ in wording, a difference does not count."""
_REWORDED_SIBLINGS, _MARKED_SIBLINGS = 1, 3
"""Up to this many other such pairs may be siblings too, and excuse nothing: one for each two links worded alike."""
_HALF_FREELY = 30
"""So many links with a difference halve the doubt in it, however small their share."""
_WHOLE_WORD = 0.6
"""The weight of missing words from which a difference counts in full. A typing error weighs less."""
_SHORT_NAME = 3
"""Where this many other words agree, one that only looks alike is more often a typing error."""


class Siblings:
    """Adds to what `names` say, from the parts of each node's best name."""

    def __init__(self, names: Names, graphs: tuple[Graph, Graph]) -> None:
        best = [first_per_node(graph.names, 1) for graph in graphs]
        texts = [graph.literals[name].text for graph, rows in zip(graphs, best, strict=True) for name in rows[:, 2]]
        written, telling, marks, *keys = zip(*map(read_parts, texts), strict=True)
        border, count = len(graphs[0]), len(texts)
        nodes = np.r_[best[0][:, 0], best[1][:, 0] + border]
        by_node = counts(nodes, np.arange(count), (border + len(graphs[1]), count))
        bags, parts = word_bags(written + telling + marks)
        self.parts = strings(parts)
        self.written, self.telling, self.marks = (
            (own[:border], own[border:]) for own in (by_node @ bags[count * n : count * (n + 1)] for n in range(3))
        )
        self.unhabitual = (
            _without_habits(self.telling[0], self.written[1]),
            _without_habits(self.telling[1], self.written[0]),
        )
        keys_by_node = np.zeros((len(keys), by_node.shape[0]), np.int64)
        keys_by_node[:, nodes] = keys
        self.keys = keys_by_node[:, :border], keys_by_node[:, border:]
        self.names, self._remembered = names, Remembered()

    def fit(self, belief: Belief) -> "SiblingEvidence":
        return SiblingEvidence(self, belief)

    def compare(self, pairs: Pairs) -> Described:
        return self._remembered(self._compare, pairs)

    def _compare(self, pairs: Pairs) -> Described:
        words, marks = (self._spare(bags, pairs) for bags in (self.telling, self.marks))
        same_wording, same_order = self.keys[0][:, pairs.left] == self.keys[1][:, pairs.right]
        return {
            "words differ": self._spare(self.unhabitual, pairs).any(0),
            "lookalikes": self._lookalikes(pairs, (words == 1).all(0) & ~marks.any(0)),
            "marks differ": marks.any(0),
            "marks swapped": marks.all(0),
            "only marks differ": (marks == words).all(0),
            "reordered": same_wording & ~same_order,
        }

    def _lookalikes(self, pairs: Pairs, swapped: Mask) -> Mask:
        """Of the names that are the same but for one `swapped` word, those whose two words only look alike."""
        swapped = swapped & (shared(self.telling, pairs) < _SHORT_NAME)
        ends, spare = pairs[swapped].sides, []
        for side in (0, 1):
            own, other = self.telling[side][ends[side]], self.written[1 - side][ends[1 - side]]
            spare.append(self.parts[(own > other).indices])
        found = np.zeros(len(pairs), bool)
        found[swapped] = only_look_alike(*spare)
        return found

    def _spare(self, bags: tuple[csr_array, csr_array], pairs: Pairs) -> Floats:
        """(2, pairs) how many of each end's parts in `bags` the other name lacks."""
        found = shared((bags[0], self.written[1]), pairs), shared((self.written[0], bags[1]), pairs)
        totals = [side.sum(1)[nodes] for side, nodes in zip(bags, pairs.sides, strict=True)]
        spare: Floats = np.stack(totals) - np.stack(found)
        return spare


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
        missing = np.minimum(of_names["more words missing"] / _WHOLE_WORD, 1)
        reworded = np.maximum(found["words differ"] * np.maximum(missing, found["lookalikes"]), found["reordered"])
        marked = found["marks differ"] * missing > 0
        belief = pairs.sample(self.belief.matrix) * of_names["spelling known"]
        if isinstance(self.belief, BeliefWithin):
            # One source names a thing in one way until its duplicates show otherwise, so doubt comes first.
            word = _unusual(reworded > 0, belief, _MARKED_SIBLINGS, at_first=0)
            mark = _unusual(marked, belief, _MARKED_SIBLINGS, at_first=0)
        else:
            siblings = belief[reworded == 0].sum() / 2
            word = _unusual(reworded > 0, belief, min(siblings, _REWORDED_SIBLINGS))
            mark = _unusual(marked, belief, min(siblings, _MARKED_SIBLINGS))
        mark *= np.maximum(found["marks swapped"], found["only marks differ"] * missing)
        mark = np.maximum(mark, word * found["reordered"])
        alike = of_names["words found"] + found["lookalikes"] > 0
        return {**of_names, "unusual word": alike * word * reworded * (mark == 0), "unusual mark": alike * mark}


def _without_habits(words: csr_array, of_other_graph: csr_array) -> csr_array:
    """A word that only one source uses, and in several names, is its way of naming things: "River Avon" for "Avon"."""
    habitual = (words.sum(0) > 1) & (of_other_graph.sum(0) == 0)
    return entries(words, ~habitual[words.indices])


def _unusual(differing: Mask, belief: Floats, siblings: float, at_first: float = _FREELY) -> Floats:
    """For each `differing` pair: 1 if no other likely pair differs, and less the more of them do.

    Their share is `at_first` while no pair is likely.
    """
    own = differing * belief
    others = np.maximum(own.sum() - own - siblings, 0)
    share = (others + at_first) / (belief.sum() - belief + 1)
    unusual: Floats = differing * np.maximum(1 - share / _FREELY, 0) / (1 + others / _HALF_FREELY)
    return unusual
