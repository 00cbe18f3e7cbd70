"""The facts for and against a pair.

Values are read and graded by `kgalign.compare`, as they were for the scorer. For a pair are neighbours that are linked
to each other, equal values, and values that are close where the run learned that their two predicates correspond.
Against it are two predicates that usually agree, and here do not.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgalign.alignment import Correspondence
from kgalign.compare.reading import Style, Value, grade, read_value
from kgalign.evidence.paths import Path
from kgalign.explain.facts import EDGE, NAME, TYPE, VALUE, Describer, Fact
from kgalign.explain.labels import clipped, path_label

_USUALLY = 0.6
"""Two predicates that agree on a smaller share of the links differ too often for a difference to tell."""
_LISTED = 3
"""The values of one predicate that fit on a line."""
_STYLE_SAMPLE = 200
"""Enough of a predicate's values to tell how it writes dates and numbers."""
_SHORTEST_WORD, _SHORTEST_NUMBER = 3, 7
"""Shorter words and numbers are shared by accident."""
_WHOLE = ("text", "day")
"""The ways of agreeing that leave no part of the value out."""
_WAYS = {
    "text": "same value",
    "day": "same day",
    "5 digits": "equal to 5 digits",
    "3 digits": "equal to 3 digits",
    "month": "same month",
    "year": "same year",
    "word": "words in common",
    EDGE: "linked neighbours",
}
"""How two facts can agree, closest first."""

_NOUNS = {EDGE: "neighbours", NAME: "names", TYPE: "classes", VALUE: "values"}

Key = tuple[str, str]


@dataclass(frozen=True)
class Evidence:
    """`agreement` is the share of linked pairs on which these two relations agree, if the run learned it."""

    how: str
    left_relation: str
    left_value: str
    right_relation: str
    right_value: str
    agreement: float | None


class Neighbours(NamedTuple):
    """What the links say of a side and a node, which a review changes between calls.

    Attributes:
        identity: A number that two nodes share if they count as one thing.
        is_linked: Whether the node has a partner, and so is known to differ from the rest.
    """

    identity: Callable[[int, int], int | None]
    is_linked: Callable[[int, int], bool]


class FactComparer:
    """Compares an entity of one side with one of the other. `without` is what the run left out."""

    def __init__(
        self,
        sides: Sequence[Describer],
        correspondences: Iterable[Correspondence],
        without: Collection[str],
        neighbours: Neighbours,
    ) -> None:
        self.sides, self.neighbours = sides, neighbours
        self.learned: dict[tuple[Path, Path], dict[str, float]] = defaultdict(dict)
        for each in correspondences:
            self.learned[each.left, each.right][each.kind] = each.agreement
        self._styles: dict[tuple[int, str], Style] = {}
        self.unused = {NAME, TYPE} if "name" in without else set()
        self.unused |= ({VALUE} if "value" in without else set()) | ({EDGE} if "graph" in without else set())

    def compare(self, left: Sequence[Fact], right: Sequence[Fact]) -> tuple[list[Evidence], list[Evidence]]:
        """What speaks for two nodes with these facts, the rarest first; and what speaks against them."""
        left, right = ([fact for fact in facts if fact.kind not in self.unused] for facts in (left, right))
        matches = self._matches(left, right)
        agreeing = {(first.path, second.path) for first, second in matches}
        return list(self._for(matches)), _each_relation_once(self._against(left, right, agreeing))

    def _matches(self, left: Sequence[Fact], right: Sequence[Fact]) -> dict[tuple[Fact, Fact], str]:
        """The pairs of facts that agree, each with the closest way in which it does."""
        by_key: dict[Key, dict[Path, Fact]] = defaultdict(dict)
        for fact in right:
            for key in self._keys(1, fact):
                by_key[key].setdefault(fact.path, fact)
        matches: dict[tuple[Fact, Fact], str] = {}
        for first in left:
            for key in self._keys(0, first):
                for second in by_key.get(key, {}).values():
                    if self._counts(first, second, key):
                        matches[first, second] = min(key[0], matches.get((first, second), key[0]), key=_closeness)
        return matches

    def _keys(self, side: int, fact: Fact) -> list[Key]:
        if fact.kind == EDGE:
            node = self.neighbours.identity(side, fact.item)
            return [] if node is None else [(EDGE, str(node))]
        found = value.kind.keys(value.text) if (value := self._value(side, fact)) else ()
        return [(kind, f"class {key}") for kind, key in found if kind == "text"] if fact.kind == TYPE else list(found)

    def _value(self, side: int, fact: Fact) -> Value | None:
        predicate, graph = fact.path[-1], self.sides[side].graph
        if (side, predicate) not in self._styles:
            stated = predicate in graph.predicates and graph.attributes[:, 1] == graph.predicates.index(predicate)
            column = graph.attributes[np.flatnonzero(stated), 2]
            sample = [graph.literals[literal] for literal in column[:: len(column) // _STYLE_SAMPLE + 1].tolist()]
            self._styles[side, predicate] = Style.of(sample) if sample else Style()
        return read_value(self.sides[side].text(fact), self._styles[side, predicate])

    def _closest(self, left: Sequence[Fact], right: Sequence[Fact]) -> str | None:
        """How close the closest of some values are, unless they are simply different."""
        firsts, seconds = (
            [self._value(side, fact) for fact in facts[:_LISTED]] for side, facts in enumerate((left, right))
        )
        grades = [grade(first, second) for first in firsts for second in seconds if first and second]
        return min((found for found in grades if found), default=(0, None))[1]

    def _counts(self, first: Fact, second: Fact, key: Key) -> bool:
        """Short numbers are equal by accident, and identifiers are close by accident, unless the run saw otherwise."""
        kind, value = key
        if kind in self.learned.get((first.path, second.path), ()):
            return True
        if kind == EDGE:
            return len(first.path) == len(second.path)
        if kind == "word":
            return (
                first.kind == second.kind == NAME
                and len(first.path) == len(second.path) == 1
                and len(value) >= _SHORTEST_WORD
            )
        return kind in _WHOLE and not (value.isdigit() and len(value) < _SHORTEST_NUMBER)

    def _for(self, matches: dict[tuple[Fact, Fact], str]) -> Iterator[Evidence]:
        """Each fact once, in its best match."""

        def rank(pair: tuple[Fact, Fact]) -> tuple[bool, int, bool]:
            commonness = self.sides[0].commonness(pair[0]) + self.sides[1].commonness(pair[1])
            loose = matches[pair] not in (*_WHOLE, EDGE)
            return loose, commonness, (pair[0].path, pair[1].path) not in self.learned

        shown: list[set[Fact]] = [set(), set()]
        for first, second in sorted(matches, key=rank):
            if first not in shown[0] and second not in shown[1]:
                shown[0].add(first)
                shown[1].add(second)
                kind = matches[first, second]
                agreement = self.learned.get((first.path, second.path), {}).get(kind)
                yield self._evidence(_WAYS.get(kind, kind), [first], [second], agreement)

    def _against(
        self, left: Sequence[Fact], right: Sequence[Fact], agreeing: set[tuple[Path, Path]]
    ) -> Iterator[Evidence]:
        """Neighbours of which none is linked are no conflict: they may yet be the same."""
        groups: list[dict[Path, list[Fact]]] = [defaultdict(list), defaultdict(list)]
        for group, facts in zip(groups, (left, right), strict=True):
            for fact in facts:
                group[fact.path].append(fact)
        for (first, second), kinds in self.learned.items():
            if first not in groups[0] or second not in groups[1] or (first, second) in agreeing:
                continue
            own = groups[0][first], groups[1][second]
            for kind in sorted((kind for kind in kinds if kinds[kind] >= _USUALLY), key=_closeness):
                firsts, seconds = ([fact for fact in own[side] if self._has(side, fact, kind)] for side in (0, 1))
                linked = (
                    self.neighbours.is_linked(side, fact.item) for side, facts in enumerate(own) for fact in facts
                )
                if firsts and seconds and (kind != EDGE or any(linked)):
                    how = f"different {_NOUNS[firsts[0].kind]}"
                    if kind != EDGE and (closeness := self._closest(firsts, seconds)):
                        how += f", but {closeness}"
                    yield self._evidence(how, firsts, seconds, kinds[kind])
                    break

    def _has(self, side: int, fact: Fact, kind: str) -> bool:
        """Whether a fact can be compared in this way."""
        return kind == EDGE if fact.kind == EDGE else kind in dict(self._keys(side, fact))

    def _evidence(self, how: str, left: Sequence[Fact], right: Sequence[Fact], agreement: float | None) -> Evidence:
        first, second = (_listed(side, facts) for side, facts in zip(self.sides, (left, right), strict=True))
        return Evidence(how, path_label(left[0].path), first, path_label(right[0].path), second, agreement)


def _each_relation_once(differences: Iterable[Evidence]) -> list[Evidence]:
    """A relation may correspond to several. It is shown beside the one that it agrees with most often."""
    kept: list[Evidence] = []
    for each in sorted(differences, key=lambda it: -(it.agreement or 0)):
        if all(each.left_relation != it.left_relation and each.right_relation != it.right_relation for it in kept):
            kept.append(each)
    return kept


def _listed(describer: Describer, facts: Sequence[Fact]) -> str:
    texts = "; ".join(map(describer.text, facts[:_LISTED]))
    return clipped(f"{texts}; …" if len(facts) > _LISTED else texts)


def _closeness(kind: str) -> int:
    return list(_WAYS).index(kind) if kind in _WAYS else len(_WAYS)
