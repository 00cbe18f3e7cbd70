"""Triples as integers, in an order that depends on the facts alone."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice, repeat
from operator import ne
from typing import TypeVar, cast

import numpy as np

from kgalign.graph import Ints, Literal, Mask
from kgalign.numerics.rows import distinct_rows
from kgalign_adapters.read.rdf.blank_nodes import rank_blank_nodes

T = TypeVar("T", str, Literal)
Term = str | Literal
"""An IRI, a blank node as `_:label`, or a literal."""


@dataclass(frozen=True, eq=False)
class Statements:
    """Distinct triples over numbered terms.

    Attributes:
        iris, blank_count, literals: The terms, numbered in this order. IRIs and literals are sorted.
        triples: (n, 3) subject, predicate and object, sorted.
    """

    iris: Sequence[str]
    blank_count: int
    literals: Sequence[Literal]
    triples: Ints

    @property
    def first_literal(self) -> int:
        return len(self.iris) + self.blank_count

    @property
    def term_count(self) -> int:
        return self.first_literal + len(self.literals)

    def is_blank(self, terms: Ints) -> Mask:
        return (terms >= len(self.iris)) & (terms < self.first_literal)

    def is_literal(self, terms: Ints) -> Mask:
        return terms >= self.first_literal

    def text(self, term: int) -> str:
        """An IRI or a literal's text. A blank node has none."""
        if term < len(self.iris):
            return self.iris[term]
        return self.literals[term - self.first_literal].text if term >= self.first_literal else ""

    def find(self, iris: Iterable[str]) -> list[int]:
        """The numbers of those `iris` that occur."""
        places = ((bisect_left(self.iris, iri), iri) for iri in iris)
        return [place for place, iri in places if place < len(self.iris) and self.iris[place] == iri]

    def mask(self, *terms: Ints | Sequence[int]) -> Mask:
        """(terms,) true for the given terms."""
        mask = np.zeros(self.term_count, bool)
        for some in terms:
            mask[some] = True
        return mask

    def having(self, predicates: Iterable[str]) -> Ints:
        """The triples with one of `predicates`."""
        found = self.find(predicates)
        return self.triples[self.mask(found)[self.triples[:, 1]]] if found else self.triples[:0]

    def checksum(self) -> str:
        """A digest of the facts, for an input that is not a file."""
        digest = hashlib.sha256(self.triples.astype("<i8").tobytes())
        for term in chain(self.iris, self.literals):
            digest.update(ascii(term).encode())
        return digest.hexdigest()


def canonical(terms: Sequence[Term], triples: Ints) -> Statements:
    """Put `triples`, which index `terms`, in canonical order. Equal terms become one."""
    is_literal = ~np.fromiter(map(isinstance, terms, repeat(str)), bool, len(terms))
    resources, resource_places = sorted_distinct(list(compress(cast(Sequence[str], terms), (~is_literal).tolist())))
    literals, literal_places = sorted_distinct(list(compress(cast(Sequence[Literal], terms), is_literal.tolist())))
    first_blank, past_blank = bisect_left(resources, "_:"), bisect_left(resources, "_;")
    iris, blanks = resources[:first_blank] + resources[past_blank:], past_blank - first_blank
    blanks_last = np.r_[:first_blank, len(iris) : len(resources), first_blank : len(iris)]
    number = np.empty(len(terms), np.int64)
    number[~is_literal], number[is_literal] = blanks_last[resource_places], len(resources) + literal_places
    triples = distinct_rows(number[triples])
    if blanks:
        place = np.arange(len(resources) + len(literals))
        place[len(iris) : len(resources)] = len(iris) + rank_blank_nodes(triples, len(iris), blanks)
        triples = distinct_rows(place[triples])
    return Statements(iris, blanks, literals, triples)


def sorted_distinct(values: Sequence[T]) -> tuple[list[T], Ints]:
    """The distinct `values` in order, and the place of each value among them."""
    order = list(range(len(values)))
    if values and isinstance(values[0], Literal):  # strings sort several times faster, and leave little to do
        order.sort(key=[value[0] for value in values].__getitem__)
    order.sort(key=values.__getitem__)
    ordered: list[T] = [values[position] for position in order]
    is_new = [True, *map(ne, ordered, islice(ordered, 1, None))][: len(ordered)]
    places = np.empty(len(values), np.int64)
    places[order] = np.cumsum(is_new) - 1
    return list(compress(ordered, is_new)), places
