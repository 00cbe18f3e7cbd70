"""Numbering a stream of triples, in memory that grows with the distinct terms and facts."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count, islice
from operator import attrgetter
from typing import Any, NamedTuple
from urllib.parse import urljoin

import numpy as np
import pyoxigraph as ox

from kgalign.graph import Ints, Literal
from kgalign.numerics.rows import distinct_rows
from kgalign_adapters.iris import PREFIXES, SCHEME
from kgalign_adapters.read.rdf.literals import new_literal, typed_literal
from kgalign_adapters.read.rdf.statements import Statements, Term, canonical

TRIPLE_TERM = PREFIXES["rdf"] + "Statement"
"""Stands for every RDF 1.2 triple term: what is said about a statement says nothing about an entity."""

_TERMS = attrgetter("subject", "predicate", "object")
_BATCH = 1_000
"""Triples handled in one call, which keeps the loop out of Python and little in memory."""
_COMPACT_FROM = 3 * 2**22
"""Numbers held, three for a triple, before repeated triples are first dropped. Below that, they cost little."""


class PlainTriple(NamedTuple):
    """A triple from a source whose IRIs pyoxigraph might refuse."""

    subject: str
    predicate: str
    object: Term


class Collector:
    """The triples of one or more documents, and the prefixes that they declare."""

    def __init__(self) -> None:
        self.terms: list[Term] = []
        self.prefixes: dict[str, str] = {}
        self._ended: list[array[int]] = []
        self._numbers = array("i")
        self._first_term = 0
        self._compact_at = _COMPACT_FROM

    def document(self, base: str) -> "Document":
        """Start a document, which ends the one before. `base` resolves the IRIs that are still relative."""
        self._ended.append(self._numbers)
        self._numbers, self._first_term = array("i"), len(self.terms)
        return Document(self, base, f"_:{len(self._ended)}.")

    def discard_document(self) -> None:
        del self.terms[self._first_term :], self._numbers[:]

    def add_numbered(self, terms: Iterable[Term], triples: Ints) -> None:
        """Take in, between documents, (n, 3) places in `terms`."""
        self._ended.append(array("i", (triples + len(self.terms)).astype(np.intc).tobytes()))
        self.terms += terms

    def extend(self, numbers: list[int]) -> None:
        """Take in triples as a flat list of places in `terms`."""
        self._numbers.fromlist(numbers)
        if len(self._numbers) > self._compact_at:
            self._numbers = array("i", distinct_rows(_rows([self._numbers])).astype(np.intc).tobytes())
            self._compact_at = max(_COMPACT_FROM, 2 * len(self._numbers))

    def statements(self) -> Statements:
        return canonical(self.terms, _rows([*self._ended, self._numbers]))


class Document:
    """One source of triples. Its blank nodes are its own, and its graph names are ignored."""

    def __init__(self, collector: Collector, base: str, blank_prefix: str) -> None:
        self._collector, self._base, self._blank_prefix = collector, base, blank_prefix
        self._number: defaultdict[Any, int] = defaultdict(count(len(collector.terms)).__next__)

    def add(self, triples: Iterable[ox.Triple | ox.Quad | PlainTriple]) -> None:
        remaining = iter(triples)
        while batch := list(islice(remaining, _BATCH)):
            self.add_spellings(map(_TERMS, batch), list)

    def add_spellings(self, triples: Iterable[Sequence[Any]], parse: Callable[[list[Any]], Sequence[object]]) -> None:
        """Take in triples of spellings, unless `parse`, which gives the terms of the new ones, raises SyntaxError."""
        number, terms, known = self._number, self._collector.terms, len(self._number)
        numbers = list(map(number.__getitem__, chain.from_iterable(triples)))  # no Python code runs for each triple
        new = list(islice(reversed(number), len(number) - known))[::-1]
        try:
            terms += [_plain(term, self._blank_prefix, self._base) for term in parse(new)]
        except SyntaxError:
            for _ in new:
                number.popitem()
            number.default_factory = count(len(terms)).__next__
            raise
        self._collector.extend(numbers)


def _rows(parts: Sequence["array[int]"]) -> Ints:
    return np.concatenate(parts, dtype=np.int64).reshape(-1, 3)


def _plain(term: object, blank_prefix: str, base: str) -> Term:
    if type(term) is ox.NamedNode:
        iri = term.value
        return iri if iri.startswith(("http://", "https://")) else absolute_iri(iri, base)
    if type(term) is ox.Literal:
        if language := term.language:
            return new_literal((term.value, sys.intern(language.lower()), ""))
        return typed_literal(term.value, term.datatype.value)
    if type(term) is ox.BlankNode:
        return blank_prefix + term.value
    if isinstance(term, str):
        return blank_prefix + term if term.startswith("_:") else absolute_iri(term, base)
    return term if isinstance(term, Literal) else TRIPLE_TERM


def absolute_iri(iri: str, base: str) -> str:
    if SCHEME.match(iri):
        return iri
    try:
        return urljoin(base, iri)
    except ValueError:  # it seems to have a host, but a broken one
        return base + iri
