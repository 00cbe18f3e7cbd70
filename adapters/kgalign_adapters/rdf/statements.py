"""Triples as integers, in an order that depends on the facts alone."""

import hashlib
import sys
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import urljoin

import numpy as np
import pyoxigraph as ox

from kgalign.graph import Ints, Literal, Mask
from kgalign_adapters.iris import PREFIXES, SCHEME
from kgalign_adapters.rdf.blank_nodes import rank_blank_nodes
from kgalign_adapters.rdf.literals import typed_literal
from kgalign_adapters.rdf.rows import distinct_rows

Term = str | Literal
"""An IRI, a blank node as `_:label`, or a literal."""

TRIPLE_TERM = PREFIXES["rdf"] + "Statement"
"""Stands for every RDF 1.2 triple term: what is said about a statement says nothing about an entity."""

_TERMS = attrgetter("subject", "predicate", "object")
_BATCH = 3 * 2**14
_COMPACT_FROM = 3 * 2**22


class PlainTriple(NamedTuple):
    """A triple from a source whose IRIs pyoxigraph might refuse."""

    subject: str
    predicate: str
    object: Term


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


class Collector:
    """Numbers the terms of a stream of triples, in memory that grows with the distinct terms and facts."""

    def __init__(self) -> None:
        self._terms: list[Term] = []
        self._numbers = array("i")
        self._compact_at = _COMPACT_FROM
        self._documents = count()

    def add(self, triples: Iterable[ox.Triple | ox.Quad | PlainTriple], base: str) -> list[Term]:
        """Take in one document, and return its terms.

        Its blank nodes are its own, its graph names are ignored, and `base` resolves the IRIs that are still relative.
        """
        number: defaultdict[object, int] = defaultdict(count(len(self._terms)).__next__)
        numbers = map(number.__getitem__, chain.from_iterable(map(_TERMS, triples)))  # no Python code per triple
        while batch := array("i", islice(numbers, _BATCH)):
            self._numbers += batch
            if len(self._numbers) > self._compact_at:
                self._drop_repeats()
        blank_prefix = f"_:{next(self._documents)}."
        terms = [_plain(term, blank_prefix, base) for term in number]
        self._terms += terms
        return terms

    def statements(self) -> Statements:
        return canonical(self._terms, self._rows())

    def _rows(self) -> Ints:
        return np.array(self._numbers, np.int64).reshape(-1, 3)

    def _drop_repeats(self) -> None:
        self._numbers[:] = array("i", distinct_rows(self._rows()).astype(np.intc).tobytes())
        self._compact_at = max(_COMPACT_FROM, 2 * len(self._numbers))


def canonical(terms: Sequence[Term], triples: Ints) -> Statements:
    """Put `triples`, which index `terms`, in canonical order. Equal terms become one."""
    distinct = dict.fromkeys(terms)
    literals = sorted(term for term in distinct if not isinstance(term, str))
    resources = sorted(term for term in distinct if isinstance(term, str))
    first_blank, past_blank = bisect_left(resources, "_:"), bisect_left(resources, "_;")
    iris, blanks = resources[:first_blank] + resources[past_blank:], resources[first_blank:past_blank]
    number = dict(zip([*iris, *blanks, *literals], count()))
    triples = distinct_rows(np.fromiter(map(number.__getitem__, terms), np.int64, len(terms))[triples])
    if blanks:
        place = np.arange(len(number))
        place[len(iris) : len(resources)] = len(iris) + rank_blank_nodes(triples, len(iris), len(blanks))
        triples = distinct_rows(place[triples])
    return Statements(iris, len(blanks), literals, triples)


def _plain(term: object, blank_prefix: str, base: str) -> Term:
    if isinstance(term, ox.NamedNode):
        return _absolute(term.value, base)
    if isinstance(term, ox.Literal):
        if language := term.language:
            return Literal(term.value, sys.intern(language.lower()))
        return typed_literal(term.value, term.datatype.value)
    if isinstance(term, ox.BlankNode):
        return blank_prefix + term.value
    if isinstance(term, str):
        return blank_prefix + term if term.startswith("_:") else _absolute(term, base)
    return term if isinstance(term, Literal) else TRIPLE_TERM


def _absolute(iri: str, base: str) -> str:
    if iri.startswith("http://") or SCHEME.match(iri):
        return iri
    try:
        return urljoin(base, iri)
    except ValueError:  # it seems to have a host, but a broken one
        return base + iri
