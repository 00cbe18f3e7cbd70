"""Possible partners for an entity that the run kept no candidates for, such as a seed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from kgalign.explain.facts import VALUE, Describer
from kgalign.explain.search import Search
from kgalign.graph import Graph, Ints

_SIMILAR_NAMES = 10
"""As many as a page lists."""
_FACTS_TRIED = 50
"""All the facts of most entities, and a bound on the time for a hub."""
_MOST_SHARERS = 200
"""A fact that more entities share gives each too small a vote to matter."""


def lookalikes(node: int, own: Describer, other: Describer, search: Search, partners: Mapping[int, int]) -> list[int]:
    """Entities of the other graph, the likeliest first.

    A similar name is worth up to one vote. So is each equal value and each linked neighbour, whose vote is divided
    among all who share it.
    """
    votes: dict[int, float] = defaultdict(float)
    for name in own.names(node)[:1]:
        votes |= search.with_similar_name(name, _SIMILAR_NAMES)
    for sharers in _sharers(node, own, other, partners):
        for sharer in sharers.tolist() if len(sharers) <= _MOST_SHARERS else ():
            votes[sharer] += 1 / len(sharers)
    return sorted((each for each in votes if other.graph.linkable[each]), key=lambda each: -votes[each])


def _sharers(node: int, own: Describer, other: Describer, partners: Mapping[int, int]) -> Iterator[Ints]:
    """For each of the node's linked neighbours and values, the other graph's nodes that have it too."""
    for neighbour in own.neighbours(node, _FACTS_TRIED).tolist():
        if neighbour in partners:
            yield other.neighbours(partners[neighbour], _MOST_SHARERS + 1)
    texts = [own.text(fact) for fact in own.facts(node) if fact.kind == VALUE][:_FACTS_TRIED]
    literals = {literal for text in texts for literal in _literals(other.graph, text)}
    rows = other.graph.attributes[np.isin(other.graph.attributes[:, 2], list(literals))]
    for literal in literals:
        yield rows[rows[:, 2] == literal, 0]


def _literals(graph: Graph, text: str) -> range:
    """The literals with this text, in any language or datatype."""
    first, after = (bisect_left(graph.literals, bound, key=lambda each: each.text) for bound in (text, text + "\0"))
    return range(first, after)
